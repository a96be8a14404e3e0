// While a comparison is being computed, ask again, and show each result as it comes.
"use strict";

(async () => {
  // A text too long for an address was posted, and must be posted again.
  const text = document.querySelector("textarea")?.defaultValue;
  const posted = text && !new URLSearchParams(location.search).has("q");
  const request = posted ? { method: "POST", body: new URLSearchParams({ q: text }) } : {};

  for (let wait = 500; document.querySelector(".working"); wait = Math.min(wait * 1.3, 10000)) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    const reply = await fetch(location.href, request).catch(() => null);
    if (!reply?.ok) continue;
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const shown of document.querySelectorAll("[data-result]:has(.working)")) {
      const now = fresh.getElementById(shown.id);
      if (now && now.textContent !== shown.textContent) {
        now.querySelectorAll("noscript").forEach((fallback) => fallback.remove());
        shown.replaceWith(now);
        document.dispatchEvent(new Event("result"));
      }
    }
  }
})();
