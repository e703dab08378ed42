// Reloads the page when the server has a newer one, and keeps the reader's filters and place.
"use strict";
{
  const version = document.currentScript?.dataset.version;
  const controls = () => /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll("form [id]:is(input, select)")]);

  const save = () => {
    if (!document.querySelector("main")) return;
    const open = [...document.querySelectorAll(".cause[open]")].map((cause) => cause.id);
    const values = Object.fromEntries(controls().map(({ id, checked, value }) => [id, { checked, value }]));
    sessionStorage.setItem("view", JSON.stringify({ open, values, top: scrollY }));
  };

  const restore = () => {
    const saved = sessionStorage.getItem("view");
    if (!saved || !document.querySelector("main")) return;
    sessionStorage.removeItem("view");
    /** @type {{ open: string[], values: Record<string, object>, top: number }} */
    const { open, values, top } = JSON.parse(saved);
    for (const control of controls()) Object.assign(control, values[control.id]);
    document.querySelector("form")?.dispatchEvent(new Event("input"));
    for (const id of open) document.getElementById(id)?.setAttribute("open", "");
    scrollTo({ top });
  };

  // A page that may be out of date says so, and is dimmed.
  const banner = document.createElement("p");
  banner.id = "live";
  banner.role = "status";
  banner.hidden = true;
  banner.style.cssText = "position: fixed; top: 0; right: 16px; z-index: 2; padding: 8px 14px; border: 2px solid; border-radius: 8px; background: Canvas";
  document.body.append(banner);
  /** @param {string} text */
  const say = (text) => {
    if (banner.textContent !== text) banner.textContent = text;
    banner.hidden = !text;
    for (const part of document.querySelectorAll("header, main")) {
      /** @type {HTMLElement} */ (part).style.opacity = text ? "0.5" : "";
    }
  };

  const poll = async () => {
    try {
      const [latest, state] = (await (await fetch(`${location.pathname.replace(/\/$/, "")}/state`)).text()).split(" ");
      if (latest !== version) {
        save();
        // Or the browser would go back to where it was on an error page.
        history.scrollRestoration = "manual";
        location.reload();
        return;
      }
      say(state === "busy" ? "Checking the saved file…" : "");
      setTimeout(poll, 200);
    } catch {
      say("grafold serve has stopped, so this page may be out of date.");
      setTimeout(poll, 2000);
    }
  };

  restore();
  void poll();
}
