import { CENTRE, delayOf } from './game.js';

const ms = (delay) => `${Math.round(delay)} ms`;
const count = (number) => number.toLocaleString('en');

/** Rows of a name, the figure on the trees, and that with a central server. */
export function figuresOf({ groups, players, deliveries }, tile) {
  const { cost = 0, delay = 0 } = groups.tree(tile)?.metrics ?? {};
  const members = groups.members(tile);
  // One member's message goes up to the server, and down to each other. So it takes each member's link once.
  const toCentre =
    members.length > 1 ? members.map((id) => delayOf(id, CENTRE)).sort((a, b) => b - a) : [0, 0];
  const connections = Math.max(0, ...players.map((id) => groups.load(id).connections));
  return [
    ['Cost in this tile', ms(cost), ms(toCentre.reduce((a, b) => a + b))],
    ['Worst delay in this tile', ms(delay), ms(toCentre[0] + toCentre[1])],
    ['Most connections of a player', count(connections), count(Math.min(1, players.length))],
    ['Deliveries made', count(deliveries.trees.arrived), count(deliveries.central.arrived)],
    ['Deliveries lost', count(deliveries.trees.lost), count(deliveries.central.lost)],
  ];
}
