// Every text from the user or the worker goes into the page as a text node, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const failure = (message) => element("p", { className: "error", role: "alert" }, message);

export const button = (label, onclick) => element("button", { type: "button", className: "quiet", onclick }, label);

/** A pair whose value is undefined is left out. */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value !== undefined);
  const entry = ([name, value]) => [element("dt", {}, name), element("dd", {}, [value].flat().join(" "))];
  return element("dl", {}, ...known.flatMap(entry));
}
