// oidc-provider on a free port, which it prints. The client and the people are in the JSON file that is its argument.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const told = () => JSON.parse(readFileSync(process.argv[2], "utf8"));

// The library's own pages fetch a font from the internet.
const FORM = `<!doctype html><title>Provider</title><form method="post">
  <label>Login <input name="login"></label><button>Approve</button><button name="deny" value="1">Deny</button></form>`;

function build() {
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
  return new Provider(`http://localhost:${server.address().port}`, {
    clients: [told().client],
    jwks: { keys: [key] },
    cookies: { keys: [randomUUID()] },
    clientAuthMethods: ["client_secret_basic"],
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    claims: {
      openid: ["sub"],
      email: ["email", "email_verified"],
      profile: ["preferred_username", "given_name", "family_name", "groups"],
    },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ ...told().people[sub], sub }) }),
    renderError: (context, error) => (context.body = error),
    async loadExistingGrant({ oidc }) {
      const grant = new oidc.provider.Grant({ clientId: oidc.client.clientId, accountId: oidc.session.accountId });
      grant.addOIDCScope("openid email profile");
      await grant.save();
      return grant;
    },
  });
}

let provider;
const server = createServer(async (request, response) => {
  // Not before the first request, by which time the client's address is known.
  provider ??= build();
  if (!request.url.startsWith("/interaction/")) return provider.callback()(request, response);
  if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(FORM);
  const form = new URLSearchParams(await text(request));
  const result = form.has("deny") ? { error: "access_denied" } : { login: { accountId: form.get("login") } };
  await provider.interactionFinished(request, response, result);
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
