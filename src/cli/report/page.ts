// Pages are built as documents and never as strings, so that no id can become markup.
import { type PlotOptions, parseHTML, plot } from './libraries.js';

export const COLOURS = {
  ink: '#1f2933',
  faint: '#7b8794',
  land: '#e4e7eb',
  edge: '#2563eb',
  root: '#d97706',
  site: '#15803d',
  bad: '#dc2626',
} as const;

/** Enough for every algorithm. */
export const PALETTE = [
  '#2563eb',
  '#d97706',
  '#dc2626',
  '#0d9488',
  '#16a34a',
  '#ec4899',
  '#7c3aed',
  '#7dd3fc',
  '#78350f',
  '#9ca3af',
  '#111827',
  '#a3c614',
];

const STYLE = `
body { margin: 0 auto; padding: 1rem; max-width: 84rem; font: 15px/1.5 system-ui, sans-serif; color: ${COLOURS.ink}; background: white; }
p { max-width: 50rem; overflow-wrap: anywhere; }
pre { padding: 0.75rem; background: #f5f7fa; white-space: pre-wrap; overflow-wrap: anywhere; max-width: 50rem; max-height: 24rem; overflow-y: auto; font-size: 13px; }
h3, figure, .card p { margin: 0; }
summary { margin: 1rem 0; font-weight: bold; cursor: pointer; }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 22rem), 1fr)); gap: 1rem; margin-top: 1rem; }
.cards:has(> :nth-child(4):last-child) { max-width: 56rem; }
.card { padding: 0.75rem; border: 1px solid ${COLOURS.land}; border-radius: 6px; min-width: 0; }
.card p { font-size: 13px; }
.scroll { overflow-x: auto; }
.scroll > svg { display: block; max-width: none !important; margin-top: 0.5rem; }
@media (max-width: 640px) { .wide { display: none; } }
@media (width > 640px) { .narrow { display: none; } }
.caption { font-size: 13px; color: #52606d; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.2rem 0.6rem; text-align: right; border-bottom: 1px solid ${COLOURS.land}; }
td { white-space: nowrap; vertical-align: top; }
.words { text-align: left; }
.words:last-child { white-space: normal; min-width: 16rem; }
`;

const { document } = parseHTML('<!doctype html><html></html>');

type Child = Node | string;

export function element(
  tag: string,
  attributes: Record<string, string>,
  ...children: Child[]
): HTMLElement {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function chart(options: PlotOptions): ReturnType<typeof plot> {
  return plot({ document, width: 400, height: 260, style: { fontSize: '11px' }, ...options });
}

export function legend(color: { domain: readonly string[]; range: readonly string[] }): Element {
  return plot({ document, color }).legend('color') as Element;
}

export function cards(items: readonly (readonly [title: string, ...Child[]])[]): Node {
  const card = ([title, ...content]: (typeof items)[number]): Node =>
    element('div', { class: 'card' }, element('h3', {}, title), ...content);
  return element('div', { class: 'cards' }, ...items.map(card));
}

/** A picture or a table that keeps its size on a narrow screen, where it scrolls. */
export function scrolling(content: Node): Node {
  return element('div', { class: 'scroll' }, content);
}

export const WIDE = 960;

/** Pictures in two widths, of which a screen shows those that suit it. */
export function responsive(draw: (width: number) => readonly Element[]): Node[] {
  return Object.entries({ wide: WIDE, narrow: 350 }).map(([name, width]) =>
    element('div', { class: name }, ...draw(width).map(scrolling)),
  );
}

export function caption(text: string): Node {
  return element('p', { class: 'caption' }, text);
}

/** A number on an axis, with all its digits. */
export function plainNumber(value: number): string {
  return value.toLocaleString('en-US', { maximumSignificantDigits: 12 });
}

/** The room at the left of a chart for ticks up to `most`. */
export function axisMargin(most: number): number {
  return 24 + 7 * Math.max(4, plainNumber(Number(most.toPrecision(3))).length);
}

/** As `formatTable` lays it out. */
export function table(
  [header, ...rows]: readonly (readonly string[])[],
  labels = 1,
  lastLabels = 0,
): Node {
  const row = (tag: string, cells: readonly string[]): Node =>
    element(
      'tr',
      {},
      ...cells.map((cell, i) => {
        const span = i === cells.length - 1 ? header.length - i : 1;
        return element(
          tag,
          i < labels || i >= header.length - lastLabels || span > 1
            ? { class: 'words', colspan: String(span) }
            : {},
          cell,
        );
      }),
    );
  const made = element('table', {}, row('th', header));
  for (const cells of rows) made.append(row('td', cells));
  return scrolling(made);
}

export function section(title: string, explanation: string, ...content: Child[]): HTMLElement {
  return element(
    'section',
    {},
    element('h2', {}, title),
    element('p', {}, explanation),
    ...content,
  );
}

/** One file that loads nothing and runs nothing. */
export function page(title: string, ...content: Child[]): string {
  const policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
  const head = element(
    'head',
    {},
    element('meta', { charset: 'utf-8' }),
    element('meta', { 'http-equiv': 'Content-Security-Policy', content: policy }),
    element('meta', { name: 'viewport', content: 'width=device-width, initial-scale=1' }),
    element('title', {}, title),
    element('style', {}, STYLE),
  );
  const body = element('body', {}, element('h1', {}, title), ...content);
  return `<!doctype html>\n${element('html', { lang: 'en' }, head, body).outerHTML}\n`;
}
