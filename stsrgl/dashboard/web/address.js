// Write the address bar, and report Back and Forward. address.py describes the exchange.

/** @typedef {{session: string, query: string, moves: number, visits: number}} Address */

let visits = 0;
/** @type {Address | undefined} */
let last;
let report = () => {};

addEventListener("popstate", () => {
  visits++;
  report();
});

/** @param {{data: Address, setStateValue: (name: string, value: unknown) => void}} component */
export default function ({ data, setStateValue }) {
  const mine = () => setStateValue("report", { visits, query: location.search.slice(1) });
  report = mine;
  // A restarted server has forgotten the visitor, whom the address still describes.
  if (last && last.session !== data.session) visits++;
  const moved = last && data.moves > last.moves;
  last = data;

  const now = new URLSearchParams(location.search);
  const embedding = [...now].filter(([key]) => key.startsWith("embed"));
  const wanted = new URLSearchParams([...new URLSearchParams(data.query), ...embedding]);
  if (data.visits < visits) report();
  else if (`${wanted}` !== `${now}`)
    history[moved ? "pushState" : "replaceState"]({}, "", `?${wanted}`);
  return () => {
    if (report === mine) report = () => {};
  };
}
