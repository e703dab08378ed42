// The simulator. A place is a state and the moves from there; the server says what it looks like.
"use strict";
{
  /**
   * @typedef {{ from: number, moves: number[] }} Place
   * @typedef {{ move: number, step: string, at: string, target: number, keys: string[] }} Match
   * @typedef {{ number: number, depth: number, standing: string }} State
   * @typedef {{ states: State[], transitions: [number, number, number][] }} System
   * @typedef {{ state: number, standing: string, picture: string | null, text: string | null, taken: string[],
   *   rules: { transforms: boolean, count: number, listed: Match[] }[], problem: string | null,
   *   counts: [number, number, number], open: number, system: System }} View
   */
  const part = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
  const rows = [...part("matches").children];
  const names = rows.map((row) => row.querySelector(".name")?.textContent ?? "");
  const counted = (/** @type {number} */ count, /** @type {string} */ noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

  /** @type {Place[]} The places that were left, and then the one that is shown. */
  const visited = [];
  let asked = 0;

  const showRule = (/** @type {number} */ rule) => {
    part("rule-name").textContent = names[rule];
    part("rule").replaceChildren(part("rules").querySelectorAll("figure > :last-child")[rule].cloneNode(true));
  };

  const light = (/** @type {string[]} */ keys) => {
    for (const shape of part("graph").querySelectorAll("[data-key]")) {
      shape.classList.toggle("lit", keys.includes(shape.getAttribute("data-key") ?? ""));
    }
  };

  /** @param {string} tag
   * @param {string} text */
  const element = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });

  /** @param {Element} parent
   * @param {string} tag
   * @param {Record<string, string | number>} attributes
   * @param {string} [text] */
  const shape = (parent, tag, attributes, text = "") => {
    const made = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
    made.textContent = text;
    return made;
  };

  /** @param {View} view
   * @param {Place} place */
  const listMatches = (view, { from, moves }) => {
    const hadFocus = part("matches").contains(document.activeElement);
    view.rules.forEach(({ transforms, count, listed }, rule) => {
      const items = listed.map(({ move, at, target, keys }) => {
        const item = element("li", "");
        const button = item.appendChild(element("button", `${at} → ${target}`));
        button.onmouseenter = button.onfocus = () => (showRule(rule), light(keys));
        button.onmouseleave = button.onblur = () => light([]);
        button.onclick = () => void go({ from, moves: [...moves, move] });
        return item;
      });
      if (count > listed.length) items.push(element("li", `and ${count - listed.length} more`));
      rows[rule].classList.toggle("idle", count === 0);
      rows[rule].querySelector(".count")?.replaceChildren(`${transforms ? "" : "(test) "}${count || ""}`);
      rows[rule].querySelector("ul")?.replaceChildren(...items);
    });
    if (hadFocus) /** @type {HTMLElement} */ (part("matches").querySelector("ul ul button") ?? part("back")).focus({ preventScroll: true });
  };

  // A row for each depth, so that a state stays in its row as the system grows.
  /** @param {View} view */
  const drawSystem = ({ state: here, system: { states, transitions } }) => {
    const svg = part("system");
    const depths = [...new Set(states.map(({ depth }) => depth))].sort((a, b) => a - b);
    const layers = depths.map((depth) => states.filter((state) => state.depth === depth));
    const box = 14 + 7 * String(states.at(-1)?.number).length;
    const width = Math.max(360, (box + 12) * Math.max(...layers.map((layer) => layer.length)));
    const centres = new Map(layers.flatMap((layer, row) => layer.map(({ number }, column) => [number, [(width * (column + 0.5)) / layer.length, 26 + 56 * row]])));
    svg.replaceChildren();
    svg.setAttribute("width", String(width));
    svg.setAttribute("height", String(56 * layers.length - 10));
    shape(shape(svg, "marker", { id: "tip", markerWidth: 8, markerHeight: 8, refX: 7, refY: 4, orient: "auto" }), "path", { d: "M0 1L7 4L0 7z" });
    /** @type {Map<string, [number, number, string[]]>} */
    const bundles = new Map();
    for (const [from, rule, to] of transitions) {
      bundles.set(`${from} ${to}`, [from, to, [...(bundles.get(`${from} ${to}`)?.[2] ?? []), names[rule]]]);
    }
    const labels = [];
    for (const [from, to, rules] of bundles.values()) {
      const [[x1, y1], [x2, y2]] = [centres.get(from) ?? [], centres.get(to) ?? []];
      const [start, end] = y2 > y1 ? [y1 + 10, y2 - 10] : [y1 - 10, y2 + (y1 === y2 ? -10 : 10)];
      const bend = y2 < y1 ? 20 + (y1 - y2) / 4 : 0;
      const [x, y] = [(x1 + x2) / 2 + bend, (start + end) / 2 - (y1 === y2 ? 24 : 0)];
      const d = from === to ? `M${x1 + box / 2} ${y1 - 5}c22 -14 22 24 0 10` : `M${x1} ${start}Q${x} ${y} ${x2} ${end}`;
      shape(shape(svg, "path", { d, class: from === here ? "near" : "" }), "title", {}, rules.join(", "));
      if (from === here && from !== to) labels.push({ x: (x + x2) / 2, y: (y + (start + end) / 2) / 2, text: rules.join(", ") });
    }
    for (const { x, y, text } of labels.length <= 3 ? labels : []) shape(svg, "text", { x, y, class: "label" }, text);
    for (const { number, standing } of states) {
      const [x, y] = centres.get(number) ?? [];
      const group = shape(svg, "g", { class: `state ${standing}${number === here ? " here" : ""}`, role: "button", "aria-label": `State ${number}` });
      shape(group, "rect", { x: x - box / 2, y: y - 10, width: box, height: 20, rx: 10 });
      shape(group, "text", { x, y }, String(number));
      group.addEventListener("click", () => void go({ from: number, moves: [] }));
    }
    const [x, y] = centres.get(here) ?? [];
    svg.parentElement?.scrollTo(x - svg.parentElement.clientWidth / 2, y - svg.parentElement.clientHeight / 2);
  };

  /** @param {View} view
   * @param {Place} place */
  const show = (view, place) => {
    const [states, transitions, finals] = view.counts;
    const standing = { final: ": final", error: ": breaks a constraint" }[view.standing] ?? "";
    part("state").textContent = `State ${view.state}${standing}`;
    if (view.picture) part("graph").innerHTML = view.picture;
    else part("graph").textContent = `Too large to draw: ${view.text}`;
    part("taken").replaceChildren(...view.taken.map((step) => element("li", step)));
    const drawn = view.system.states.length < states ? `; the nearest ${view.system.states.length} are drawn` : "";
    part("counts").textContent = `${counted(states, "state")}, ${counted(transitions, "transition")}, ${finals} final, ${view.open ? `${view.open} open` : "complete"}${drawn}`;
    part("number").max = String(states - 1);
    part("back").disabled = visited.length < 2 && place.moves.length === 0;
    listMatches(view, place);
    drawSystem(view);
  };

  const say = (/** @type {string} */ problem) => Object.assign(part("problem"), { textContent: problem, hidden: !problem });

  /** Shows `place`, after exploring `more` states from there.
   * @param {Place} place
   * @param {number} [more] */
  const go = async ({ from, moves }, more) => {
    const turn = ++asked;
    document.body.ariaBusy = "true";
    try {
      const response = await fetch(`view?from=${from}&moves=${moves.join(".")}&more=${more ?? ""}`, { method: "POST" });
      const view = /** @type {View} */ (await response.json());
      if (turn !== asked) return;
      const place = { from, moves: moves.slice(0, view.taken.length) };
      if (more === undefined) visited.push(place);
      // After a file is saved, the numbers of states mean nothing, but the steps from the start may.
      sessionStorage.setItem("steps", JSON.stringify(from === 0 ? view.taken : []));
      say(view.problem ? `Not explored further: ${view.problem}.` : "");
      show(view, place);
      return view;
    } catch {
      say("The server did not answer.");
    } finally {
      if (turn === asked) document.body.ariaBusy = "false";
    }
  };

  /** Takes these steps from the start again, for as long as they are on offer.
   * @param {string[]} steps */
  const repeat = async (steps) => {
    /** @type {number[]} */
    let moves = [];
    let view = await go({ from: 0, moves });
    for (const step of steps) {
      if (!view) return;
      const match = view.rules.flatMap(({ listed }) => listed).find((listed) => listed.step === step);
      if (!match) return void say(`The step ${step} is no longer on offer.`);
      moves = [...moves, match.move];
      view = await go({ from: 0, moves });
    }
  };

  rows.forEach((row, rule) => row.querySelector("button")?.addEventListener("click", () => showRule(rule)));
  part("restart").onclick = () => void go({ from: 0, moves: [] });
  part("back").onclick = () => {
    const { from, moves } = visited.pop() ?? { from: 0, moves: [] };
    void go(visited.pop() ?? { from, moves: moves.slice(0, -1) });
  };
  part("explore").onsubmit = (event) => {
    event.preventDefault();
    void go(visited.at(-1) ?? { from: 0, moves: [] }, part("more").valueAsNumber);
  };
  part("jump").onsubmit = (event) => {
    event.preventDefault();
    void go({ from: part("number").valueAsNumber, moves: [] });
  };
  if (rows.length > 0) showRule(0);
  void repeat(JSON.parse(sessionStorage.getItem("steps") ?? "[]"));
}
