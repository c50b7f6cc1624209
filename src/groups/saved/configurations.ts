// A group's own options as plain JSON, and back.
import { type NodeId, toId } from '../../ids.js';
import type { Forest } from '../forest/forest.js';
import { NO_NODE } from '../forest/scope.js';
import type { Configuration } from '../options.js';
import type { SavedConfiguration } from './format.js';

type Answer = number | boolean;

/** A function is saved as its answers for the group's nodes, and one that chooses the root as that root. */
export function saveConfiguration(
  forest: Forest,
  name: string,
  options: Configuration,
): SavedConfiguration {
  const { network, groups, servers } = forest;
  const group = groups.get(name);
  const root = group && group.root !== NO_NODE ? [group.root] : [];
  const nodes = new Set([...servers, ...root, ...(group?.allMembers() ?? [])]);
  const ids = Array.from(nodes, (node) => network.idOf(node)).sort();
  const saved: Record<string, unknown> = {};
  const functions: [string, [string, Answer | null][]][] = [];
  for (const [option, value] of Object.entries(options)) {
    if (typeof value !== 'function')
      saved[option] = Array.isArray(value) ? [...value] : toJson(value);
    else if (option === 'algorithm') functions.push([option, []]);
    else if (option === 'root')
      functions.push([option, root.map((node) => [network.idOf(node), true])]);
    else {
      const answerTo = (id: string) =>
        option === 'leaves' ? Boolean(value(id)) : toJson(value(id));
      functions.push([option, ids.map((id) => [id, answerTo(id)])]);
    }
  }
  return { group: name, options: saved, functions };
}

/** The options, in which a function gives its saved answers, and for other nodes what holds without it. */
export function restoreConfiguration({ options, functions }: SavedConfiguration): Configuration {
  const plain = Object.entries(options).map(([option, value]) => [option, value ?? Infinity]);
  const answered = functions.map(([option, answers]) => {
    const byId = new Map(answers);
    const unset =
      option === 'leaves' ? false : option === 'rent' || option === 'hopDelay' ? 0 : Infinity;
    const answerTo = (id: NodeId): Answer =>
      byId.has(toId(id)) ? (byId.get(toId(id)) ?? Infinity) : unset;
    const savedRoot = (_: string, members: readonly string[]): string =>
      answers[0]?.[0] ?? members[0];
    const standIn = option === 'root' ? savedRoot : option === 'algorithm' ? findNoTree : answerTo;
    return [option, Object.assign(standIn, { isRestored: true })];
  });
  return Object.fromEntries([...plain, ...answered]);
}

/** Stands in for a user's algorithm. Where an algorithm leaves members out, the group's own tree is repaired. */
function findNoTree(): never[] {
  return [];
}

/** The options that were functions when the group was saved, and have not been given again. */
export function lostFunctionsOf(options: Configuration): string[] {
  return Object.keys(options).filter(
    (option) => Object(options[option as keyof Configuration]).isRestored,
  );
}

/** JSON has no infinity. */
function toJson<Value>(value: Value): Value | null {
  return value === Infinity ? null : value;
}
