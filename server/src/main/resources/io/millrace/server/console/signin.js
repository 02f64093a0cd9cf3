// Asks who the user is when the server wants to know. The answer lasts as long as the tab, and no other site can send it.
import { h } from "./dom.js";

const KEY = "authorization";
const leave = document.querySelector("#leave");
let asking;

leave.hidden = !sessionStorage.getItem(KEY);
leave.addEventListener("click", () => {
  sessionStorage.removeItem(KEY);
  location.reload();
});

const basic = (pair) => `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(pair)))}`;

function ask(reason) {
  const user = h("input", { autocomplete: "username", autocapitalize: "off" });
  const secret = h("input", { type: "password", autocomplete: "current-password", required: true });
  return new Promise((done) => {
    const submit = (event) => {
      event.preventDefault();
      const token = `Bearer ${secret.value.replace(/[^!-~]/g, "")}`;
      sessionStorage.setItem(KEY, user.value ? basic(`${user.value}:${secret.value}`) : token);
      leave.hidden = false;
      dialog.remove();
      done();
    };
    const form = h("form", { submit }, h("strong", { role: "alert" }, reason), h("label", {}, "User (none with a token)", user),
      h("label", {}, "Password or token", secret), h("button", {}, "Sign in"));
    const dialog = h("dialog", { class: "card", "aria-label": "Sign in", close: () => dialog.showModal() }, form);
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** As fetch, but it waits for the user to sign in if need be. */
export async function fetchSignedIn(url, options) {
  for (;;) {
    const authorization = sessionStorage.getItem(KEY);
    const headers = { ...options.headers, "x-requested-with": "console", ...(authorization && { authorization }) };
    const response = await fetch(url, { ...options, headers });
    if (response.status !== 401) return response;
    const { message } = await response.json().catch(() => ({}));
    if (authorization === sessionStorage.getItem(KEY)) await (asking ??= ask(message).finally(() => (asking = null)));
  }
}
