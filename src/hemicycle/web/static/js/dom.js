// Whatever comes from the user or the server is set as text, never as markup.

/** Names with a hyphen, `role` and `class` are attributes. Children that are not there are skipped. */
export function h(tag, properties, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (value === undefined || value === null) continue;
    if (/-|^(role|class)$/.test(name)) node.setAttribute(name, value);
    else node[name] = value;
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child));
  return node;
}

export const button = (label, onclick, properties) => h("button", { type: "button", onclick, ...properties }, label);
export const hint = (text) => h("p", { class: "hint" }, text);

export function field(label, control, explanation) {
  const help = explanation && h("p", { class: "hint", id: `${control.id}-hint` }, explanation);
  if (help) control.setAttribute("aria-describedby", help.id);
  return h("div", { class: "field" }, h("label", { htmlFor: control.id }, label), control, help);
}

/** Each option is a value, its label, and whether it is disabled. */
export function select(id, options, value, onchange) {
  const items = options.map(([own, label = own, disabled]) => h("option", { value: own, selected: own === value, disabled }, label));
  return h("select", { id, onchange: ({ target }) => onchange(target.value) }, items);
}

/** Draw again, and keep the keyboard's place. */
export function redraw(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement.id;
  fill(node, ...children);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** It goes when it is closed, and the focus returns to where it was. */
export function openDialog(label, className, ...children) {
  const opener = document.activeElement;
  const dialog = h("dialog", { class: className, "aria-label": label }, h("div", { class: "stack" }, children));
  dialog.addEventListener("close", () => {
    dialog.remove();
    opener?.focus({ preventScroll: true });
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
