import { byId } from "./dom.js";

const KEY = "berth.token";
const dialog = byId("sign-in", HTMLDialogElement);
const field = byId("token", HTMLInputElement);
const forget = byId("forget-token", HTMLButtonElement);

/** @type {Promise<void> | undefined} */
let asking;

export const currentToken = () => sessionStorage.getItem(KEY);

/**
 * Resolves once the user has given a token. Calls that are refused together share one question.
 *
 * @param {string} reason
 */
export function askForToken(reason) {
  asking ??= new Promise((resolve) => {
    byId("sign-in-reason", HTMLElement).textContent = reason;
    dialog.onclose = () => {
      if (field.value.trim() && field.validity.valid) {
        sessionStorage.setItem(KEY, field.value.trim());
        forget.hidden = false;
      }
      field.value = "";
      asking = undefined;
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}

forget.hidden = currentToken() === null;
forget.onclick = () => {
  sessionStorage.removeItem(KEY);
  location.reload();
};
