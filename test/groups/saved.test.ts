import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readNetwork } from '../../src/formats/index.js';
import { AoiManager, GroupManager, Network } from '../../src/index.js';
import { Random } from '../../src/random.js';
import { backendOf } from '../support/backend.js';
import { errorOf, expectError } from '../support/errors.js';
import { links } from '../support/links.js';
import { parentsOf, Replica } from '../support/replica.js';
import { runs } from '../support/runs.js';

const throughJson = (value) => JSON.parse(JSON.stringify(value));
const treesOf = (groups) =>
  groups.groups().map((name) => [name, groups.members(name), groups.tree(name)]);

it.each(['the GroupManager', 'the AoiManager', 'both'])(
  'restores every edge when given to %s, and the next 1,000 changes apply to the old replica',
  (taker) => {
    const { network, players, relays } = backendOf({ players: 60, relays: 5, pings: 4 });
    const options = { root: 'origin', pool: relays.slice(1), maxDegree: 18 };
    const grid = { tileSize: 10, range: 1 };
    let groups = new GroupManager(network, options);
    let aoi = new AoiManager(groups, grid);
    const replica = new Replica();
    const random = new Random(1);
    const play = (steps) => {
      for (let step = 0; step < steps; step++) {
        const [id] = random.sample(players, 1);
        const [relay] = random.sample(network.neighbours(id), 1);
        if (random.float() < 0.1) aoi.remove(id);
        else aoi.move(id, 40 * random.float(), 40 * random.float());
        if (step % 2 === 0) replica.apply(aoi.commit());
        replica.apply([groups[random.float() < 0.6 ? 'join' : 'leave'](`raid${step % 3}`, id)]);
        replica.apply(
          groups.setLink(id, relay, {
            delay: network.link(id, relay).delay * (0.8 + 0.4 * random.float()),
          }),
        );
      }
    };
    replica.apply(groups.addNode(relays[0], { pool: true }));
    play(200);
    replica.apply(groups.fail(relays[1]));

    const saved = throughJson(aoi.save());
    const before = [treesOf(groups), players.map((id) => aoi.tileOf(id))];
    // A pool node that is down may be named only together with `saved`.
    groups = new GroupManager(
      network,
      taker === 'the AoiManager' ? { ...options, pool: relays.slice(2) } : { ...options, saved },
    );
    aoi = new AoiManager(groups, {
      ...grid,
      saved: taker === 'the GroupManager' ? undefined : saved,
    });
    expect([treesOf(groups), players.map((id) => aoi.tileOf(id)), groups.repairs]).toEqual([
      ...before,
      [],
    ]);

    const { version } = replica;
    while (replica.version < version + 1000) play(20);
    for (const name of groups.groups())
      expect(replica.of(name).parents).toEqual(parentsOf(groups.tree(name)));
    expect(replica.connections).toEqual(replica.neededConnections());
  },
);

it('gives a faster home to a player whom the changed network makes late in its own tile', () => {
  const networkWith = (delay) =>
    links(['o', 'r', 10], ['o', 'a', 40], ['r', 'a', delay], ['o', 'z', 200], ['r', 'z', 150]);
  const options = { root: 'o', pool: ['r'] };
  const aoi = new AoiManager(new GroupManager(networkWith(20), options), { tileSize: 1, range: 0 });
  aoi.move('a', 0, 0);
  aoi.move('z', 5, 0);
  aoi.commit();
  const restored = new GroupManager(networkWith(100), { ...options, saved: aoi.save() });
  expect([aoi.neighbours('a'), restored.neighbours('a')]).toEqual([['r'], ['o']]);
});

describe('version 1', () => {
  const fixture = () => JSON.parse(readFileSync('fixtures/saved-groups-1.json', 'utf8'));
  const open = async (saved, more) => {
    const network = await readNetwork('fixtures/pings.csv');
    return new GroupManager(network, { root: 'origin', pool: ['relay-eu'], saved, ...more });
  };

  it('opens whole, and is saved as it was', async () => {
    const groups = await open(fixture());
    const aoi = new AoiManager(groups, { tileSize: 100, range: 0 });
    expect([groups.groups(), groups.members('raid'), groups.repairs]).toEqual([
      ['raid', '0,0', '2,0'],
      ['zoë', 'ana'],
      [],
    ]);
    for (const { name, edges } of fixture().groups)
      expect(groups.tree(name).edges.toSorted()).toEqual(edges.toSorted());
    expect({ ...aoi.save(), groups: [], homes: [] }).toEqual({
      ...fixture(),
      groups: [],
      homes: [],
    });
    expect(aoi.commit()).toMatchObject([
      { group: '2,0', version: fixture().changes + 1 },
      { group: '3,0' },
    ]);
  });

  it('is repaired where it no longer fits the options, and tells how', async () => {
    const groups = await open(fixture(), { pool: [] });
    const removed = groups.repairs.flatMap((change) => change.removed);
    expect(removed).toContainEqual(['origin', 'relay-eu']);
    expect(groups.neighbours('relay-eu')).toEqual([]);
  });

  it.each([
    [(saved) => Object.assign(saved, { version: 2 }), /version 2, but this release reads only 1/],
    [(saved) => delete saved.groups, /saved.groups must be an array, not undefined/],
    [(saved) => saved.groups[0].members.push(7), /saved.groups\[0\].members\[2\] must be a string/],
    [(saved) => saved.groups[0].edges.reverse(), /does not fit the tree of the group "raid"/],
    [(saved) => saved.groups.push(saved.groups[0]), /has "raid" twice/],
    [(saved) => saved.groups[1].edges.pop(), /lacks the edge to/],
    [(saved) => saved.players.tiles.pop(), /does not have "zoë" in range/],
    [(saved) => saved.homes.splice(0), /no right to its place/],
  ])('is refused when it is damaged: %#', async (damage, message) => {
    const saved = fixture();
    damage(saved);
    await expect(open(saved)).rejects.toMatchObject({
      code: 'INVALID_OPTION',
      message: expect.stringMatching(message),
    });
  });

  it('is refused by another grid', async () => {
    const groups = await open(fixture());
    expectError(
      () => new AoiManager(groups, { tileSize: 50, range: 0 }),
      'INVALID_OPTION',
      /tileSize 100, not 50/,
    );
  });

  it('gives working trees or an error of ours, whatever is changed in it, and leaves the network as it was', async () => {
    const original = await readNetwork('fixtures/pings.csv');
    const placesIn = (owner) =>
      Object.keys(owner).flatMap((key) => [
        [owner, key],
        ...(owner[key] && typeof owner[key] === 'object' ? placesIn(owner[key]) : []),
      ]);
    const value = fc.oneof(
      fc.constantFrom(...original.nodes(), 'nobody'),
      fc.constantFrom(null, undefined, 0, -1, 3, [], {}),
    );
    fc.assert(
      fc.property(fc.nat(), value, (place, replacement) => {
        const network = Network.fromLinks(original.links());
        const nodes = network.nodes();
        const saved = fixture();
        const places = placesIn(saved);
        const [owner, key] = places[place % places.length];
        owner[key] = structuredClone(replacement);
        const error = errorOf(() => {
          const groups = new GroupManager(network, { root: 'origin', pool: ['relay-eu'], saved });
          const aoi = new AoiManager(groups, { tileSize: 100, range: 0 });
          for (const id of ['malik', 'ana', 'zoë']) aoi.move(id, 950, 0);
          const { added } = aoi.commit().find(({ group }) => group === '9,0');
          expect(added.toSorted()).toEqual(groups.tree('9,0').edges.toSorted());
          treesOf(groups);
        });
        expect([error?.code ?? 'INVALID_OPTION', network.nodes()]).toEqual([
          'INVALID_OPTION',
          nodes,
        ]);
      }),
      runs(2),
    );
  });
});
