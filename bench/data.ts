// The public data that the benchmark and some tests read in place. docs/benchmarks.md has its layout.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = resolve(
  process.env.ARBORCAST_DATA ?? fileURLToPath(new URL('../../shared', import.meta.url)),
);

export const hasData = existsSync(join(ROOT, 'data', 'latency'));
export const CITIES = 'wondernetwork-cities.csv';
export const STEINER_SETS = ['steinlib-b', 'steinlib-c', 'steinlib-i080', 'pace-2018'];

export function dataPath(...parts: string[]): string {
  return join(ROOT, 'data', ...parts);
}

/** A group on a measured network, with the best cost known. */
export interface Case {
  network: string;
  root: string;
  members: string[];
  cost: number;
  relays?: string[];
  maxDegree?: number;
  maxDelay?: number;
  rent?: number;
  hopDelay?: number;
}

export function readCases<Kind = Case>(name: string): Kind[] {
  return JSON.parse(readFileSync(join(ROOT, 'cases', `${name}.json`), 'utf8'));
}

export function steinerFiles(set: string): { path: string; optimum: number }[] {
  const rows = readFileSync(dataPath('steiner', 'optima.csv'), 'utf8').trim().split('\n');
  const optima = new Map(rows.map((row) => row.split(',') as [string, string]));
  return readdirSync(dataPath('steiner', set)).map((file) => ({
    path: dataPath('steiner', set, file),
    optimum: Number(optima.get(`${set}/${file}`)),
  }));
}

/** An OR-Library instance of the p-median problem: the shortest distances among its nodes, and its optimum. */
export interface MedianInstance {
  name: string;
  distances: Float64Array[];
  count: number;
  optimum: number;
}

export function medianFiles(): [name: string, optimum: string][] {
  const rows = readFileSync(dataPath('p-median', 'optima.csv'), 'utf8')
    .trim()
    .split(/\s+/)
    .slice(1);
  return rows.map((row) => row.split(',') as [string, string]);
}

export function readMedianInstance([name, optimum]: [string, string]): MedianInstance {
  const [size, , count, ...links] = readFileSync(dataPath('p-median', name), 'utf8')
    .trim()
    .split(/\s+/)
    .map(Number);
  const distances = Array.from({ length: size }, (_, u) =>
    new Float64Array(size).fill(Infinity).fill(0, u, u + 1),
  );
  for (let i = 0; i < links.length; i += 3) {
    const [u, v] = [links[i] - 1, links[i + 1] - 1];
    distances[u][v] = distances[v][u] = links[i + 2];
  }
  // Floyd and Warshall.
  for (const [via, onward] of distances.entries())
    for (const row of distances)
      for (let v = 0, first = row[via]; v < size; v++)
        if (first + onward[v] < row[v]) row[v] = first + onward[v];
  return { name, distances, count, optimum: Number(optimum) };
}
