// Pages are built as documents and never as strings, so that no id can become markup.
import { type PlotOptions, parseHTML, plot } from './libraries.js';
import { PICTURE_WIDTHS, STYLE } from './style.js';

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

/** Pictures in several widths, of which a screen shows those that suit it. */
export function responsive(draw: (width: number) => readonly Node[]): Node[] {
  return Object.entries(PICTURE_WIDTHS).map(([name, width]) =>
    element('div', { class: `pictures ${name}` }, ...draw(width)),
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
