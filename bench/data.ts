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
}

export function readCases(name: string): Case[] {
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
