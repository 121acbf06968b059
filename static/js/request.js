const TIMEOUT = 20_000;

// Asks the server for a part of a page. The status is 0 if no answer came.
export async function request(url, body) {
  try {
    const response = await fetch(url, {
      method: body ? "POST" : "GET",
      body,
      headers: { "X-Requested-With": "fetch" },
      signal: AbortSignal.timeout(TIMEOUT),
    });
    const isSentence = response.headers.get("Content-Type")?.startsWith("text/plain");
    const text = await response.text();
    return { status: response.status, text, sentence: isSentence ? text : "" };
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
