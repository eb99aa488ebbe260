// The address after `#`, which holds a page's whole state, so that Back, a reload and a link return to it.

/** Such as `#/data/book?sort=-price`. */
export function address() {
  const [path, query] = location.hash.split(/\?(.*)/s);
  const [, section = "", part = "", ...rest] = path.split("/");
  return { section, part, isWellFormed: rest.length === 0, params: new URLSearchParams(query) };
}

/** Parameters with no value are left out. @type {(path: string, params?: Record<string, string | undefined>) => string} */
export function href(path, params = {}) {
  const query = new URLSearchParams(Object.entries(params).flatMap(([key, value]) => (value ? [[key, value]] : [])));
  return `#/${path}${query.size ? `?${query}` : ""}`;
}

/**
 * Puts a page's state in the address, without opening the page anew. With `replaces`, Back skips the earlier state.
 * @type {(params: URLSearchParams, replaces?: boolean) => void}
 */
export function remember(params, replaces = false) {
  const next = `${location.hash.split("?")[0]}${params.size ? `?${params}` : ""}`;
  if (next !== location.hash) history[replaces ? "replaceState" : "pushState"](null, "", next);
}

/** @param {string | undefined} text */
export const isId = (text) => /^[0-9a-f]{24}$/.test(text ?? "");
