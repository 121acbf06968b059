const TIMEOUT = 20_000;

export const NO_ANSWER = "No answer came from the server. Your text is kept. Check the history before you try again.";

// Asks the server for a part of a page. The status is 0 if no answer came.
export async function request(url, body, { timeout = TIMEOUT, keepalive = false } = {}) {
  try {
    const response = await fetch(url, {
      method: body ? "POST" : "GET",
      body,
      // Signing in again, in any tab, changes the cookie.
      headers: { "X-Requested-With": "fetch", "X-CSRFToken": document.cookie.match(/\bcsrftoken=(\w+)/)?.[1] ?? "" },
      signal: AbortSignal.timeout(timeout),
      keepalive,
    });
    const isSentence = response.headers.get("Content-Type")?.startsWith("text/plain");
    const text = await response.text();
    return { status: response.status, text, sentence: isSentence ? text : "", code: response.headers.get("Refusal-Code") };
  } catch {
    return { status: 0, text: "", sentence: "" };
  }
}

// Markup from our own server, which has escaped all that users wrote.
export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}
