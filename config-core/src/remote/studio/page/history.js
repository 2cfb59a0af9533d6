// The versions that were replaced or deleted, each of which can be brought back.
import * as api from "./api.js";
import { button, find, make, messageOf } from "./dom.js";

const details = find("#history", HTMLDetailsElement);
const list = find("ul", HTMLElement, details);

async function draw() {
  if (!details.open) return;
  const lines = await api.earlierVersions().then((all) => all.map(line), (error) => [make("li", messageOf(error))]);
  list.replaceChildren(...(lines.length > 0 ? lines : [make("li", "Nothing has been replaced or deleted.")]));
}

/** @param {api.EarlierVersion} version */
function line(version) {
  const { name, size, time } = version;
  const restore = async () => {
    const failure = await api.restore(version).then(() => "", messageOf);
    Object.assign(find("#status", HTMLElement), { textContent: failure || `Brought ${name} back`, className: failure && "failed" });
  };
  const about = make("span", make("b", name), " ", make("small", `${size.toLocaleString()} bytes, until ${new Date(time).toLocaleString()}`));
  return make("li", about, Object.assign(button("Bring back", restore), { ariaLabel: `Bring back ${name}` }));
}

details.ontoggle = draw;
api.server.addEventListener("assets", draw);
