// A real OpenID Connect provider on loopback. Its sign-in page is one field, which takes the account's id.

import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

/** The same ID token with the `inToken` of its account. This provider would never name a second audience itself. */
function amended(token, accounts, key) {
  const [header, payload] = token.split(".");
  const claims = JSON.parse(Buffer.from(payload, "base64url"));
  const changed = Buffer.from(JSON.stringify({ ...claims, ...accounts[claims.sub].inToken })).toString("base64url");
  return `${header}.${changed}.${sign("sha256", Buffer.from(`${header}.${changed}`), key).toString("base64url")}`;
}

/** `accounts` has the claims of each account, and may be changed while the provider runs. */
export async function startProvider(issuer, redirect, accounts) {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    clients: [{ client_id: "abiline", client_secret: "the client's secret", redirect_uris: [redirect] }],
    claims: { email: ["email", "email_verified"] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
  });
  provider.use(async (context, next) => {
    await next();
    if (context.body?.id_token) context.body.id_token = amended(context.body.id_token, accounts, privateKey);
  });
  provider.use(async (context, next) => {
    if (!context.path.startsWith("/interaction/")) return next();
    if (context.method === "GET") {
      context.body = '<link rel="icon" href="data:,"><form method="post"><input name="id" aria-label="Account"></form>';
      return;
    }
    const accountId = new URLSearchParams(await text(context.req)).get("id");
    const grant = new provider.Grant({ accountId, clientId: "abiline" });
    grant.addOIDCScope("openid email");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    context.status = 303;
    context.redirect(await provider.interactionResult(context.req, context.res, result));
  });
  const { hostname, port } = new URL(issuer);
  const server = provider.listen(port, hostname);
  await once(server, "listening");
  return server;
}
