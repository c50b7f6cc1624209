import { describe, expect, it } from 'vitest';
import { parseNetwork, parseNetworkFile } from '../../src/formats/index.js';
import { expectError } from '../support/errors.js';

/** The links as text, in an order of their own. */
function linksOf(text, options) {
  return parseNetwork(text, { symmetric: true, ...options })
    .links()
    .map(({ source, target, delay }) => `${[source, target].sort().join('-')}=${delay}`)
    .sort()
    .join(' ');
}

describe('a labelled matrix or a list of links', () => {
  it.each(
    Object.entries({
      clean: ',A,B,C\nA,0,1.5,20\nB,1.5,0,3\nC,20,3,0\n',
      'a word in the corner': 'source,A,B,C\nA,,1,20\nB,2,,3\nC,20,3,',
      'a unit in the corner': 'RTT (ms),A,B,C\nA,,1,20\nB,2,,3\nC,20,3,',
      'a header in another case': ',a,b,c\nA,0,1.5,20\nB,1.5,0,3\nC,20,3,0',
      'no corner': 'A B C\nA 0 1.5 20\nB 1.5 0 3\nC 20 3 0',
      'labels on top only': 'A,B,C\n0,1.5,20\n1.5,0,3\n20,3,0',
      'labels at the side only': 'A,0,1.5,20\nB,1.5,0,3\nC,20,3,0',
      'BOM and CRLF': '\uFEFF,A,B,C\r\nA,0,1.5,20\r\nB,1.5,0,3\r\nC,20,3,0\r\n',
      tabs: '\tA\tB\tC\nA\t0\t1.5\t20\nB\t1.5\t0\t3\nC\t20\t3\t0',
      'semicolons and decimal commas': ';A;B;C\nA;0;1,5;20\nB;1,5;0;3\nC;20;3;0',
      'three decimals after a comma': ';A;B;C\nA;0;1,500;20\nB;1,500;0;3\nC;20;3;0',
      'quoted decimal commas': ',A,B,C\nA,0,"1,5",20\nB,"1,5",0,3\nC,20,3,0',
      'quotes and spaces': ' , "A" , B ,C\n"A", 0 , 1.5 ,20\nB,1.5,0,3\nC,20,3,0',
      'empty rows': '\n,A,B,C\n,,,\nA,0,1.5,20\n\nB,1.5,0,3\nC,20,3,0\n,,,\n',
      'empty columns': ',,A,B,C,\n,A,0,1.5,20,\n,B,1.5,0,3,\n,C,20,3,0,',
      'a title': 'Pings, by region\n\n,A,B,C\nA,0,1.5,20\nB,1.5,0,3\nC,20,3,0',
      'a padded title': 'Pings,,,\nMeasured,2026-03-01,,\n,A,B,C\nA,0,1.5,20\nB,1.5,0,3\nC,20,3,0',
      units: ',A,B,C\nA,0 ms,1.5 ms,20ms\nB,1.5 ms,-,3\nC,20 ms,3 ms,0',
      'not measured': ',A,B,C\nA,x,1.5,NA\nB,-1,-,3\nC,20,0,',
      'an upper half': ',A,B,C\nA,,1.5,20\nB,,,3\nC,,,',
      'a lower half in short rows': ',A,B,C\nA,0\nB,1.5,0\nC,20,3,0',
      'zeros with an exponent': ',A,B,C\nA,0.0E+00\nB,1.5E+00,0.0E+00\nC,2.0E+01,3.0E+00,0.0E+00',
      'a half without its empty row': ',A,B\nB,1.5,\nC,20,3',
      'columns in another order': ',C,A,B\nA,20,0,1.5\nB,3,1.5,0\nC,0,20,3',
      links: 'source,target,delay\nA,B,1\nB,A,2\nA,C,20\nB,C,3',
      'links in other words': '# pings\nRTT (ms);To;FROM;note\n1,5;B;A;\n20;C;A;x\n3;C;B;',
      'links under a title': 'Pings in March\nfrom to rtt\nA B 1.5\nA C 20\nB C 3',
      'a measured diagonal': 'A,B,C\n0.4,1.5,20\n1.5,0.3,3\n20,3,1',
      'labels in the last column': 'A,B,C,from\n0,1.5,20,A\n1.5,0,3,B\n20,3,0,C',
      'a column of remarks': ',A,B,C,notes\nA,0,1.5,20,new\nB,1.5,0,3,\nC,20,3,0,moved',
      'a footer':
        ',A,B,C\nA,0,1.5,20\nB,1.5,0,3\nC,20,3,0\nTaken on a Tuesday,,,\nSource: our probes',
      'a sentence below': 'A B C\nA 0 1.5 20\nB 1.5 0 3\nC 20 3 0\nMedians of 30 probes each',
      Markdown:
        'Our pings:\n\n| ms | A | B | C |\n|:--|--:|--:|--:|\n| **A** | | 1.5 | 20 |\n| **B** | 1.5 | | 3 |\n| `C` | 20 | 3 | |\n\nThat is all.',
      'Markdown without a rule':
        '| ms | A | B | C |\n| **A** | | 1.5 | 20 |\n| **B** | 1.5 | | 3 |\n| **C** | 20 | 3 | |',
      'links in Markdown': 'from | to | rtt\n--- | --- | ---\nA | B | 1.5\nA | C | 20\nB | C | 3',
      'links as psql prints them':
        ' src | dst | rtt\n-----+-----+-----\n A   | B   | 1.5\n A   | C   |  20\n B   | C   |   3\n(3 rows)',
      'links without a header': 'A B 1.5\nA C 20\nB C 3',
      'links above a total': 'from,to,rtt\nA,B,1.5\nA,C,20\nB,C,3\nTotal,,24.5',
      'links beside other measures':
        'from,to,min_rtt,rtt,max_rtt,jitter_ms\nA,B,1,1.5,2,1\nA,C,19,20,21,1\nB,C,2,3,4,1',
      'a lower half without a diagonal': ',A,B\nB,1.5\nC,20,3',
      'an upper half without a diagonal': '- B C\nA 1.5 20\nB 3',
      'a count before the labels': ',site,A,B,C\n0,A,0,1.5,20\n1,B,1.5,0,3\n2,C,20,3,0',
      'rows that are spelt out': 'ms,A,B,C\nAsia (A),1,1.5,20\nBrazil (B),1.5,1,3\nCanada C,20,3,1',
      'rows in JSON':
        '{"sites": ["A", "B", "C"], "matrix": [[0, 1.5, 20], [1.5, 0, 3], [20, 3, null]]}',
      'triples in JSON': '[["A", "B", 1.5], ["A", "C", 20], ["B", "C", 3]]',
      'records in JSON':
        '[{"site": "A", "A": 0, "B": 1.5, "C": 20}, {"site": "B", "A": 1.5, "B": 0, "C": 3}, {"site": "C", "A": 20, "B": 3, "C": 0}]',
      'a status for each probe':
        'from,to,rtt,status\nA,B,1.5,ok\nA,B,5000,timeout\nA,C,20,\nB,C,3,ok\nB,C,5000,false',
      'semicolons in a column of remarks':
        'from,to,rtt,agent\nA,B,1.5,X (a; b; 64)\nA,C,20,X (a; b; 64)\nB,C,3,X (a; b; 64)',
      'a long run of spaces': `from,to,rtt,note\nA,B,1.5,x${' '.repeat(400_000)}y\nA,C,20,\nB,C,3,`,
      'less than a delay': 'from,to,rtt\nA,B,<1.5ms\nA,C,20ms\nB,C,< 3 ms',
      'links with unknown ends': 'player,relay,ping_ms\nA,B,1.5\nA,C,20\nB,C,3',
    }),
  )('with %s', (_, text) => {
    expect(linksOf(text)).toBe('A-B=1.5 A-C=20 B-C=3');
  });
});

describe('a matrix of numbered nodes', () => {
  it.each(
    Object.entries({
      'no labels': '0 5 7\n5 0 9\n7 9 0',
      'an empty diagonal': ',5,7.0\n5,,9\n7,9,',
      'an upper half': ',5.0,7\n,,9\n,,',
      'a lower half': ',,\n5,,\n7,9,',
      'short rows': '0\n5 0\n7 9 0',
      'labels from 0': ',0,1,2\n0,,5,7\n1,5,,9\n2,7,9,',
      'labels in any order': ',2,0,1\n0,7,0,5\n1,9,5,0\n2,0,7,9',
      'labels on top only': '0,1,2\n0,5,7\n5,0,9\n7,9,0',
    }),
  )('with %s', (_, text) => {
    expect(linksOf(text)).toBe('0-1=5 0-2=7 1-2=9');
  });

  it('asks when labels and delays look alike', () => {
    const text = ',10,20\n10,,30\n20,30,';
    expectError(() => parseNetwork(text), 'INVALID_FILE', /`labels: true` or `labels: false`/);
    expect(linksOf(text, { labels: true })).toBe('10-20=30');
    expect(linksOf(text, { labels: false })).toBe('0-1=10 0-2=20 1-2=30');
  });
});

it('matches rows of players with columns of relays', () => {
  expect(linksOf('player,eu,us\nann,10,\nbo,80,20')).toBe('ann-eu=10 bo-eu=80 bo-us=20');
});

it.each([
  ['player,TX,MS\nann,10,11', 'MS-ann=11 TX-ann=10'],
  [',10.0.0.1,10.0.0.2\n10.0.0.1,0,6\n10.0.0.2,6,0', '10.0.0.1-10.0.0.2=6'],
  ['NA,EU,AS\n0,90,150\n90,0,200\n150,200,0', 'AS-EU=200 AS-NA=150 EU-NA=90'],
  ['Pings from EU to US\nsource target delay\na b 1', 'a-b=1'],
  ['Pings, March 2024\n,1,2,3\n1,0,5,6\n2,5,0,7\n3,6,7,0', '1-2=5 1-3=6 2-3=7'],
])('tells labels from column names, numbers and titles in %j', (text, links) => {
  expect(linksOf(text)).toBe(links);
});

it('takes no other column for the one that was named', () => {
  const read = () => parseNetwork('source,target,rtt (min)\na,b,1', { delay: 'rtt (max)' });
  expectError(read, 'INVALID_FILE', /no column or attribute "rtt \(max\)"/);
});

it('takes the columns that the options name', () => {
  const options = { source: 'a', target: 'b', delay: 'p99', cost: 'price', keepZeros: true };
  const network = parseNetwork('price,b,p50,a,p99\n3,2,5,1,0', options);
  expect(network.links()).toEqual([{ source: '1', target: '2', delay: 0, cost: 3 }]);
});

it('tells thousands from decimals by the other cells, or asks', () => {
  expect(linksOf('from,to,rtt\nA,B,"1,234"\nA,C,0.5')).toBe('A-B=1234 A-C=0.5');
  expect(linksOf('from;to;rtt\nA;B;1.234\nA;C;0,5')).toBe('A-B=1234 A-C=0.5');
  const text = 'from,to,rtt\nA,B,"1,234"';
  expectError(() => parseNetwork(text), 'INVALID_FILE', /Line 2: .*"1,234".*`decimal: /);
  expect(linksOf(text, { decimal: 'comma' })).toBe('A-B=1.234');
});

it.each([
  ['', /empty/],
  [',A,B,C\nA,0,1,2\nB,1,0\nC,2,3,0', /Line 3: the row of "B" has 2 cells for 3 columns/],
  ['0 1 2\n1 0\n2 3 0', /Line 2: .* 2 cells for 3 columns/],
  ['0 5 7\n5 0 9', /must be square/],
  [',A,B\nA,0,fast\nB,1,0', /from "A" to "B" \(line 2\) is "fast"/],
  [';A;B\nA;0;1,5\nB;1.5;0', /decimal point and .* decimal comma/],
  [',A,A\nA,0,1\nB,1,0', /"A" appears twice/],
  [',A,B\nA,0,1\nB,1,0\nTotal,1,1', /"Total" .* looks like a summary/],
  ['A,1,5\nB,2,7\nC,3,9', /Say `labels: true`.*`format: 'links'`/],
  ['// pings\n{\n"a": {"b": 1}}', /JSON is broken/],
  [',A,B\nA,0,1\n"B,1,0', /Line 3: a quoted cell/],
  ['city,Lat,Long\nOslo,59.9,10.7', /coordinates, not a network/],
  ['source,target\nA,B', /no delays. Use `delay: 'hops'`/],
  ['source,target,delay\nA,B,1\nB,C', /Line 3: the row has 2 cells/],
  ['source,target,delay\nA,,1', /Line 2: the column "target" is empty/],
  ['source,target,rtt,ping\nA,B,1,2', /any of "rtt", "ping"/],
  ['a,b,c,d\n0,11,12,13\n11,0,14,15\n12,14,0,16', /4 labels stand above 3 rows/],
  ['Ping table\n0 5 6\n5 0 7\n6 7 0', /is this a title/],
  ['u,v,w\n1,100,10\n2,100,20', /list of links, a matrix whose rows are numbered/],
  ['a,,,\nb,5,,\nc,6,7,', /`labels: true`/],
  ['source,target,delay,cost (usd),cost (eur)\nA,B,1,2,3', /cost could be any of/],
  ['a,b,c,rtt\n1,2,3,4', /`source` and `target`/],
])('refuses %j', (text, message) => {
  expectError(() => parseNetwork(text), 'INVALID_FILE', message);
});

it.each([
  ['time,ping,from,to,avg_ms\n9:00,1,A,B,20', /any of "ping", "avg_ms". Choose one with `delay`/],
  [
    'from,to,plan,rtt,price\nA,B,gold,20,0.1\nA,B,basic,25,0.03',
    /"A" to "B" has two prices, 0.1 and 0.03/,
  ],
  ['from,to,rtt,cost\nA,B,20,$1\nA,C,20,€1', /costs are in "\$", "€"/],
  ['from,to,rtt\nA,B,$20', /Line 2: "\$" is not a unit of time/],
  ['from,to,rtt\nA,B,0x10', /is "0x10", not a number/],
  ['0 1 12\n0 2 30\n1 2 25', /a matrix, or links.*`format: 'links'`/],
  ['A B 1 2\nB C 3 4', /4 columns and no header/],
  ['when,A to B,A to C\n2026-01-05 08:00,12,30\n2026-01-05 08:05,13,31', /the rows are times/],
  [
    'from,to,rtt\nA,B,12\nA,C,30\nB,C,25\nTypical,overall,22',
    /Line 5: "overall" by its name looks like a summary/,
  ],
  [
    'from,to,rtt\nA,B,10\nA,C,30\nA,Ø,20\nB,A,10\nB,C,40\nB,Ø,25',
    /"Ø" holds the mean of the others/,
  ],
  ['player,eu,us\nann,10,80\nbo,30,70\nИтого,40,150', /"Итого" holds the sum/],
  [',A,B,C,Σ\nA,0,10,30,40\nB,10,0,25,35\nC,30,25,0,55\nΣ,40,35,55,', /"Σ" holds the sum/],
  [
    ',A,B,C\nA,0,90,200\nB,90,0,150\nC,200,150,0\nspread,4,2,7\ncount,20,20,20',
    /"count" by its name/,
  ],
  ['from,to,rtt\nOslo,Rome,12\nOsl', /Line 3: the row has 1 cells/],
  [',A,B,C,All\nA,,16,93,61.2\nB,17,,78,40.1\nC,92,79,,88\nAll,47,55,83,63', /"All" by its name/],
  ['{"a":{"b":10,"c":20,"x":15},"b":{"a":10,"c":16,"x":13}}', /"x" holds the mean/],
  [
    'day,mean RTT (ms)\n2026-02-01 09:00,40.5\n2026-02-01 09:30,\n2026-02-01 10:00,44',
    /no pair of ends/,
  ],
  ['time,host,rtt\n09:00,a,40\n09:30,b,41', /no pair of ends/],
  [
    'PING h (10.0.0.1): 56 data bytes\n64 bytes from 10.0.0.1: icmp_seq=0 ttl=9 time=3.1 ms',
    /output of ping.*no pair of ends/,
  ],
  [
    'Pinging h with 32 bytes of data:\r\nReply from 10.0.0.1: bytes=32 time<1ms TTL=9',
    /output of ping/,
  ],
  [`${'['.repeat(20_000)}${']'.repeat(20_000)}`, /nested more than 100 deep/],
  [
    `[{"from":"a","to":"b","rtt":${'['.repeat(20_000)}${']'.repeat(20_000)}}]`,
    /nested more than 100 deep/,
  ],
  ['['.repeat(30_000), /JSON is broken/],
  ['graph [\n  node [ id 0 ]\n]', /This is GML/],
  ['digraph G {\n a -> b\n}', /This is DOT/],
])('names what would decide case %#', (text, message) => {
  expectError(() => parseNetwork(text), 'INVALID_FILE', message);
});

it.each([
  ['0 1 12\n0 2 30\n1 2 25', { format: 'links' }, '0-1=12 0-2=30 1-2=25'],
  ['0 1 12\n0 2 30\n1 2 25\n2 3 9\n0 3 4', {}, '0-1=12 0-2=30 0-3=4 1-2=25 2-3=9'],
  ['9:00 A B 7\n9:01 B C 3', { source: '2', target: '3', delay: '4' }, 'A-B=7 B-C=3'],
  ['from,to,rtt\nA,B,12\nA,C,30\nB,C,25\nX,Y,22', { footer: 1 }, 'A-B=12 A-C=30 B-C=25'],
  ['from,to,rtt\nA,B,12\nAll,B,4', { footer: 0 }, 'A-B=12 All-B=4'],
  ['a;x,b;1,7\nc;y,b;1,9', { delimiter: ',' }, 'a;x-b;1=7 b;1-c;y=9'],
  ['from,to,rtt\nA,B,12\nA,C,30\nB,C,25\nX,Y,22', {}, 'A-B=12 A-C=30 B-C=25 X-Y=22'],
  ['A,B,C\n9,5,7\n5,9,3\n7,3,9', { labels: false }, 'A-B=5 A-C=7 B-C=3'],
  ['from to rtt\nA,1 B,2 5\nB,2 C,3 7', {}, 'A,1-B,2=5 B,2-C,3=7'],
])('reads %j with %o', (text, options, links) => {
  expect(linksOf(text, options)).toBe(links);
});

it('still refuses a column of summaries once last rows are left out', () => {
  const text = 'player,eu,us,typical\nann,10,90,50\nbo,80,20,50\ncy,30,40,35\nnotes';
  expectError(
    () => parseNetwork(text, { footer: 1 }),
    'INVALID_FILE',
    /"typical" holds the mean.* Remove it, or say/,
  );
});

it('reads a published matrix whose rows and columns differ in a few places, and says where', () => {
  const ids = Array.from({ length: 14 }, (_, i) => `site ${i}`);
  const matrix = (rows, columns, spell = (id) => id) =>
    [
      ['ms', ...columns.map(spell)],
      ...rows.map((a) => [
        a,
        ...columns.map((b) => (a === b ? '' : 20 + 9 * Math.abs(ids.indexOf(a) - ids.indexOf(b)))),
      ]),
    ].join('\n');
  const gaps = parseNetworkFile(matrix(ids.toSpliced(4, 1), ids.slice(0, -1)));
  expect([gaps.network.linkCount, gaps.reading.notes]).toEqual([
    91,
    ['Only a row names "site 13".', 'Only a column names "site 4".'],
  ]);
  const slip = parseNetworkFile(matrix(ids, ids, (id) => id.replace('site 7', 'Site-7')));
  expect([slip.network.nodes(), slip.reading.notes]).toEqual([
    ids,
    ['The column "Site-7" is taken for the row "site 7".'],
  ]);
});

it.each([
  ['from,to,rtt\nauth0|1,eu,20\nauth0|2,eu,21', ['auth0|1', 'eu', 'auth0|2']],
  ['auth0|1,eu,20\nauth0|2,eu,21', ['auth0|1', 'eu', 'auth0|2']],
  ['from,to,rtt\n"Hall 2, ""west"" side", "b",20', ['Hall 2, "west" side', 'b']],
  ['# a "remark\nfrom,to,rtt\n"a\n# b",c,20', ['a\n# b', 'c']],
  ['from,a,b,c\na,0,14,88\nb,14,0,74\nc,88,74,0\nzoe,31,22,95', ['a', 'b', 'c', 'zoe']],
])('keeps the ids of %j', (text, ids) => {
  expect(parseNetwork(text).nodes()).toEqual(ids);
});
