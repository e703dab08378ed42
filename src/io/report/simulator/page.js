// The simulator. A place is a state and the moves from there; the server says what it looks like.
"use strict";
{
  /**
   * @typedef {{ from: number, moves: number[] }} Place
   * @typedef {{ move: number, step: string, at: string, target: number, keys: string[] }} Match
   * @typedef {{ state: number, standing: string, picture: string | null, text: string | null, taken: string[],
   *   rules: { transforms: boolean, count: number, listed: Match[] }[], problem: string | null,
   *   counts: [number, number, number], open: number, system: string, drawn: number }} View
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

  /** @param {View} view */
  const showSystem = ({ state, system }) => {
    const canvas = part("system");
    canvas.innerHTML = system;
    for (const shape of canvas.querySelectorAll("[data-key]")) {
      const from = Number(shape.getAttribute("data-key"));
      shape.addEventListener("click", () => void go({ from, moves: [] }));
      if (from !== state) continue;
      shape.classList.add("lit");
      const [own, all] = [shape.getBoundingClientRect(), canvas.getBoundingClientRect()];
      canvas.scrollBy(own.x - all.x - all.width / 2, own.y - all.y - all.height / 2);
    }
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
    const drawn = view.drawn < states ? `; the nearest ${view.drawn} are drawn` : "";
    part("counts").textContent = `${counted(states, "state")}, ${counted(transitions, "transition")}, ${finals} final, ${view.open ? `${view.open} open` : "complete"}${drawn}`;
    part("number").max = String(states - 1);
    part("back").disabled = visited.length < 2 && place.moves.length === 0;
    listMatches(view, place);
    showSystem(view);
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
