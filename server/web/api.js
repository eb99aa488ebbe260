// The public API, as the person who is signed in.

import { language, t } from "./words.js";

export class ApiError extends Error {
  /** @param {Failure} failure */
  constructor(failure) {
    super(failure.statusMessage);
    this.failure = failure;
  }
}

/** @type {(code: string, statusMessage: string) => ApiError} */
const local = (code, statusMessage) => new ApiError({ statusCode: 0, code, statusMessage });

/** What a token says of itself. Only the server can tell whether that is true. @param {string} token */
export function claims(token) {
  try {
    const { accounts, exp } = JSON.parse(atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/")));
    return { accounts, databases: Object.keys(accounts), isExpired: exp * 1000 <= Date.now() };
  } catch {
    return null;
  }
}

export const account = {
  get token() {
    return localStorage.getItem("token") ?? "";
  },
  get databases() {
    return claims(this.token)?.databases ?? [];
  },
  get database() {
    return this.databases.find((name) => name === localStorage.getItem("database")) ?? this.databases[0];
  },
  /** @returns {string | undefined} */
  get person() {
    return claims(this.token)?.accounts[this.database];
  },
};

export const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @type {(url: string, init: RequestInit) => Promise<Response>} */
async function send(url, init) {
  const response = await fetch(url, init).catch(() => {
    throw local("unreachable", t("the-server-cannot-be"));
  });
  if (response.ok) return response;
  const other = { statusCode: response.status, code: "unreachable", statusMessage: `HTTP ${response.status}` };
  throw new ApiError(await response.json().catch(() => other));
}

/**
 * A route under `/api/auth`, which needs no database.
 * @template T @param {string} method @param {string} path @param {{bearer?: string, body?: unknown}} [given]
 * @returns {Promise<T>}
 */
export async function auth(method, path, { bearer, body } = {}) {
  const headers = { "content-type": "application/json", ...(bearer && { authorization: `Bearer ${bearer}` }) };
  return (await send(`api/auth${path}`, { method, headers, body: JSON.stringify(body) })).json();
}

/**
 * A token that is no longer good raises the event `signedout`.
 * @type {(method: string, path: string, body?: unknown, accept?: string) => Promise<Response>}
 */
export async function request(method, path, body, accept = "application/json") {
  const { token } = account;
  const headers = {
    accept,
    authorization: `Bearer ${token}`,
    "accept-language": language,
    "content-type": body instanceof Blob ? "application/octet-stream" : "application/json",
  };
  try {
    if (claims(account.token)?.isExpired) throw local("token_expired", "The token has expired");
    return await send(`api/${encodeURIComponent(account.database)}/${path}`, {
      method,
      headers,
      body: body instanceof Blob ? body : JSON.stringify(body),
    });
  } catch (error) {
    const isRefused = error instanceof ApiError && /^(token_(?!limit)|person_|database_not)/.test(error.failure.code);
    // Of several requests, only the first tells why.
    if (isRefused && token && token === account.token) {
      dispatchEvent(new CustomEvent("signedout", { detail: error }));
    }
    throw error;
  }
}

/** @template T @param {string} method @param {string} path @param {unknown} [body] @returns {Promise<T>} */
export const call = async (method, path, body) => (await request(method, path, body)).json();

/** @template T @param {string} path @returns {Promise<T>} */
export const get = (path) => call("GET", path);

/** Saves a reply as a file. @type {(response: Response, name: string) => Promise<void>} */
export async function save(response, name) {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(await response.blob()),
    download: name,
  });
  link.click();
  URL.revokeObjectURL(link.href);
}

/** @returns {Promise<EntityType[]>} */
export const types = async () => (await get("types")).types;

/** The server-sent events of a reply, each as its name and its data. @param {Response} response */
export async function* events(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    const blocks = (rest + piece.value).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const [, name, data] of blocks.map((block) => block.match(/^event: (\w+)\ndata: (.*)$/s) ?? [])) {
      if (name) yield { name, data: JSON.parse(data) };
    }
  }
}
