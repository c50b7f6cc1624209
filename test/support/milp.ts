import loadHighs from 'highs';

const highs = await loadHighs();

/**
 * The cost of the cheapest tree within both bounds, or Infinity: one flow from the root to each member,
 * over the arcs that are bought, and one row for its delay.
 */
export function milpCost(network, { root, members, maxDelay, maxDegree }) {
  const arcs = network
    .links()
    .flatMap((link) => [link, { ...link, source: link.target, target: link.source }])
    .filter(({ target }) => target !== root)
    .map((arc, i) => ({ ...arc, i }));
  const sum = (term) => arcs.map(term).filter(Boolean).join(' ');
  const rows = network
    .nodes()
    .flatMap((id) => [
      `${sum(({ source, target, i }) => (source === id || target === id) && `+ x${i}`)} <= ${maxDegree}`,
      ...(id === root ? [] : [`${sum(({ target, i }) => target === id && `+ x${i}`)} <= 1`]),
    ]);
  for (const [k, member] of members.entries()) {
    for (const id of network.nodes()) {
      const net = sum(
        ({ source, target, i }) =>
          (target === id && `+ f${k}_${i}`) || (source === id && `- f${k}_${i}`),
      );
      rows.push(`${net} = ${id === member ? 1 : id === root ? -1 : 0}`);
    }
    rows.push(...arcs.map(({ i }) => `f${k}_${i} - x${i} <= 0`));
    rows.push(`${sum(({ delay, i }) => `+ ${delay} f${k}_${i}`)} <= ${maxDelay}`);
  }
  const model = [
    'Minimize',
    sum(({ cost, i }) => `+ ${cost} x${i}`),
    'Subject To',
    ...rows,
    'Binary',
    ...arcs.map(({ i }) => `x${i}`),
    'End',
  ];
  // With presolve, highs 1.15 has called a tree optimal that was 40% dearer than a valid one.
  const { Status, ObjectiveValue } = highs.solve(model.join('\n'), {
    mip_rel_gap: 0,
    presolve: 'off',
  });
  if (Status === 'Infeasible') return Infinity;
  if (Status !== 'Optimal') throw new Error(`The solver ended as ${Status}.`);
  return Math.round(ObjectiveValue);
}
