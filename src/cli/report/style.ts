// The colours and the layout of the pages.

export const COLOURS = {
  paper: '#ffffff',
  ink: '#1f2933',
  faint: '#616e7c',
  land: '#e4e7eb',
  edge: '#2563eb',
  root: '#d97706',
  site: '#15803d',
  bad: '#dc2626',
} as const;

/** A colour for every algorithm. */
export const PALETTE = [
  ...[COLOURS.edge, COLOURS.root, COLOURS.bad, '#0891b2', COLOURS.site, '#ec4899'],
  ...['#7c3aed', '#7dd3fc', '#78350f', '#9ca3af', COLOURS.ink, '#a3c614'],
];

/** What each colour of a picture becomes on a dark page. The others stay. */
const DARK: Record<string, string> = {
  [COLOURS.paper]: '#12171d',
  [COLOURS.ink]: '#e4e7eb',
  [COLOURS.faint]: '#9aa5b1',
  [COLOURS.land]: '#2e3944',
  [COLOURS.edge]: '#5b93f5',
  [COLOURS.root]: '#f59e0b',
  [COLOURS.site]: '#4ade80',
  [COLOURS.bad]: '#f87171',
  '#7c3aed': '#a78bfa',
  '#78350f': '#b0703c',
};

/** The widths of pictures, in pixels. A screen shows the widest that it has room for. */
export const PICTURE_WIDTHS = { narrow: 350, medium: 620, wide: 960 } as const;

/** Screen widths in pixels. On a screen below the one that a table needs, each of its rows becomes a block with a label for every cell. */
export const TABLE_WIDTHS = [340, 420, 560, 720, 900, 1100, 1376, 99_999];

const stackedBelow = (width: number): string => `
@media (width < ${width}px) {
  .needs-${width}, .needs-${width} tbody { display: block; }
  .needs-${width} thead { display: none; }
  .needs-${width} tr { display: grid; grid-template-columns: repeat(auto-fill, minmax(10rem, 1fr)); gap: 0 1.5rem; padding: 0.5rem 0; border-bottom: 1px solid var(--land); }
  .needs-${width} td { display: flex; justify-content: space-between; gap: 0.5rem; padding: 0; border: 0; min-width: 0; white-space: normal; }
  .needs-${width} td.words { grid-column: 1 / -1; justify-content: start; }
  .needs-${width} td.words::before { flex: none; max-width: 45%; }
  .needs-${width} td:first-child { grid-column: 1 / -1; justify-content: start; font-weight: bold; }
  .needs-${width} td::before { content: attr(data-label); color: var(--faint); font-weight: normal; text-align: left; overflow-wrap: normal; }
}`;

const variables = (colourOf: (light: string) => string): string =>
  Object.entries(COLOURS)
    .map(([name, light]) => `--${name}: ${colourOf(light)};`)
    .join(' ');

/** Unlike a media query, `light-dark` also follows Chromium's automatic dark theme. */
const eitherOf = (light: string): string => `light-dark(${light}, ${DARK[light]})`;

export const STYLE = `
:root { ${variables((light) => light)} }
@supports (color: light-dark(white, black)) {
  :root { color-scheme: light dark; ${variables(eitherOf)} }
  ${Object.keys(DARK)
    .map(
      (light) =>
        `[fill="${light}"] { fill: ${eitherOf(light)}; } [stroke="${light}"] { stroke: ${eitherOf(light)}; }`,
    )
    .join('\n  ')}
}
body { margin: 0 auto; padding: 1rem; max-width: 84rem; font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); }
p, h2 { max-width: 50rem; overflow-wrap: anywhere; }
pre { padding: 0.75rem; border: 1px solid var(--land); white-space: pre-wrap; overflow-wrap: anywhere; max-width: 50rem; font-size: 13px; }
h3, figure, .card p { margin: 0; }
summary { margin: 1rem 0; font-weight: bold; cursor: pointer; }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 22rem), 1fr)); gap: 1rem; margin-top: 1rem; }
.cards:has(> :nth-child(4):last-child) { max-width: 56rem; }
.card { padding: 0.75rem; border: 1px solid var(--land); border-radius: 6px; min-width: 0; }
.card p { font-size: 13px; }
.pictures > svg { margin-top: 0.5rem; }
.key { display: flex; flex-wrap: wrap; }
@media (width >= ${PICTURE_WIDTHS.medium + 32}px) { .narrow { display: none; } }
@media (width < ${PICTURE_WIDTHS.medium + 32}px), (width >= ${PICTURE_WIDTHS.wide + 32}px) { .medium { display: none; } }
@media (width < ${PICTURE_WIDTHS.wide + 32}px) { .wide { display: none; } }
.caption { font-size: 13px; color: var(--faint); }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.2rem 0.6rem; text-align: right; border-bottom: 1px solid var(--land); }
th { vertical-align: bottom; }
td { white-space: nowrap; vertical-align: top; }
.words { text-align: left; }
td.words { white-space: normal; overflow-wrap: anywhere; }
${TABLE_WIDTHS.map(stackedBelow).join('')}
`;
