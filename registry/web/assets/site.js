// Conveniences only: every page works without them.
"use strict";

function addCopyButtons(root) {
  const { copy, copied, selected } = document.body.dataset;
  for (const snippet of root.querySelectorAll(".snippet")) {
    const code = snippet.querySelector("code");
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: copy, ariaLive: "polite" });
    button.addEventListener("click", async () => {
      getSelection().selectAllChildren(code);
      try {
        await navigator.clipboard.writeText(code.textContent);
        button.textContent = copied;
      } catch {
        // Plain HTTP has no clipboard, and a browser may refuse it.
        button.textContent = selected;
      }
    });
    button.addEventListener("blur", () => (button.textContent = copy));
    snippet.querySelector("figcaption").append(button);
  }
}

// The server works the selection out, as it does when the form is sent. A box's
// defaultChecked says what the lines on the page are for, and the stylesheet
// hides them while any box differs from it.
function followPicker(form) {
  const boxes = [...form.querySelectorAll("input")];
  const otherLanguage = document.querySelector(".top a[hreflang]");
  let request;

  async function follow() {
    request?.abort();
    request = new AbortController();
    const url = new URL(form.action);
    url.search = new URLSearchParams(new FormData(form));
    history.replaceState(null, "", url);
    const translated = new URL(url);
    translated.searchParams.set("lang", otherLanguage.hreflang);
    otherLanguage.href = translated;

    try {
      const reply = await fetch(url, { signal: request.signal });
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      const selection = document.getElementById("selection");
      selection.replaceChildren(...page.getElementById("selection").childNodes);
      addCopyButtons(selection);
      boxes.forEach((box) => (box.defaultChecked = box.checked));
      form.querySelector("button").hidden = true;
    } catch (error) {
      if (error.name !== "AbortError") form.querySelector("button").hidden = false;
    }
  }

  form.querySelector("button").hidden = true;
  form.addEventListener("change", follow);
  // A box may have been ticked before this script came, or just before the visitor left the page.
  addEventListener("pageshow", () => {
    if (boxes.some((box) => box.checked !== box.defaultChecked)) follow();
  });
}

addCopyButtons(document);
document.querySelectorAll(".picker").forEach(followPicker);
