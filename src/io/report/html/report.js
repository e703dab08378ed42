// Steps through folding paths, and filters the pairs.
"use strict";
{
  /** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
  const all = (selector, within = document) => [...within.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);

  /** Puts the joint heap before the folds of a path, and shows one picture at a time.
   * @param {HTMLElement} path */
  const addSteps = (path) => {
    const folds = all("figure", path);
    const start = document.createElement("figure");
    start.className = "start";
    start.append(...(path.parentElement?.querySelector(".joint")?.cloneNode(true).childNodes ?? []));
    const figures = [start, ...folds];
    const buttons = figures.map((_, step) => {
      const button = document.createElement("button");
      button.textContent = step === 0 ? "Start" : `${path.dataset.step} ${step}`;
      button.addEventListener("click", () => show(step));
      return button;
    });
    /** @param {number} step */
    const show = (step) => {
      figures.forEach((figure, at) => figure.classList.toggle("current", at === step));
      buttons.forEach((button, at) => {
        button.ariaCurrent = at === step ? "step" : null;
        button.tabIndex = at === step ? 0 : -1;
      });
    };
    const steps = document.createElement("div");
    steps.className = "steps";
    steps.role = "toolbar";
    steps.ariaLabel = "Steps; use the arrow keys";
    steps.append(...buttons);
    steps.addEventListener("keydown", (event) => {
      const now = buttons.findIndex((button) => button.ariaCurrent);
      /** @type {Record<string, number>} */
      const targets = { ArrowLeft: now - 1, ArrowRight: now + 1, Home: 0, End: folds.length };
      if (event.key in targets && !event.altKey && !event.ctrlKey && !event.metaKey) {
        event.preventDefault();
        const step = (targets[event.key] + buttons.length) % buttons.length;
        show(step);
        buttons[step].focus();
      }
    });
    folds[0].before(steps, start);
    show(folds.length);
  };

  /** @param {string} id */
  const control = (id) => /** @type {HTMLInputElement | null} */ (document.getElementById(id));

  const applyFilters = () => {
    const rule = control("rule")?.value;
    const text = (control("text")?.value ?? "").trim().toLowerCase();
    for (const cause of all(".cause")) {
      const hasRule = !rule || cause.dataset.rules?.split(" ").includes(rule);
      const pairs = all(".pair", cause);
      for (const pair of pairs) {
        const isWanted = pair.dataset.kinds?.split(" ").every((kind) => control(`show-${kind}`)?.checked);
        const hasText = !text || all("summary, figcaption", pair).some((part) => part.textContent?.toLowerCase().includes(text));
        pair.hidden = !(hasRule && isWanted && hasText);
      }
      cause.hidden = pairs.every((pair) => pair.hidden);
    }
    control("shown")?.replaceChildren(`${all(".pair:not([hidden])").length} of ${all(".pair").length} pairs shown`);
  };

  /** Opens the cause or pair that a link names, and lifts the filters if they hide it.
   * @param {string} hash */
  const reveal = (hash) => {
    const target = document.getElementById(hash.slice(1));
    if (!(target instanceof HTMLDetailsElement)) return;
    if (target.hidden) {
      for (const input of all("#filters :is(input, select)")) {
        Object.assign(input, input.id.startsWith("show-") ? { checked: true } : { value: "" });
      }
      applyFilters();
    }
    for (const details of [target, target.closest(".cause")]) details?.setAttribute("open", "");
    target.querySelector("summary")?.focus();
    target.scrollIntoView();
  };

  all("#witness .path, .pair[open] .path").forEach(addSteps);
  for (const pair of all(".pair:not([open])")) {
    pair.addEventListener("toggle", () => all(".path", pair).forEach(addSteps), { once: true });
  }
  for (const form of all("#filters")) {
    form.hidden = false;
    form.addEventListener("input", applyFilters);
    form.addEventListener("submit", (event) => event.preventDefault());
  }
  for (const link of all("td a[href]")) {
    link.addEventListener("click", () => reveal(link.getAttribute("href") ?? ""));
  }
  addEventListener("hashchange", () => reveal(location.hash));
  addEventListener("beforeprint", () => {
    const closed = all(".cause:not([open])");
    closed.forEach((cause) => cause.setAttribute("open", ""));
    addEventListener("afterprint", () => closed.forEach((cause) => cause.removeAttribute("open")), { once: true });
  });
  applyFilters();
  reveal(location.hash);
}
