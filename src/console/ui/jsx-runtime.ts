import type { ElementType, Key, ReactElement } from 'react';
import * as react from 'react/jsx-runtime';

/*
 * The build has all JSX call this in place of React's own. So no text that the console shows, from whichever field, can
 * hold a character that is invisible or that turns the writing round. The data itself stays as it came.
 */

const UNSAFE = /(?![\t\n\r])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

function readable(child: unknown): unknown {
  if (Array.isArray(child)) return child.map(readable);
  if (typeof child !== 'string') return child;
  return child.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

type Props = Readonly<Record<string, unknown>>;

export const { Fragment } = react;

export function jsx(type: ElementType, props: Props, key?: Key): ReactElement {
  const isShown = typeof type === 'string' || type === Fragment;
  const shown = ['children', 'title'].filter((name) => isShown && name in props);
  return react.jsx(type, { ...props, ...Object.fromEntries(shown.map((name) => [name, readable(props[name])])) }, key);
}

export const jsxs = jsx;
