import type { ReactNode } from 'react';

const RING = 'M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14';

const PATHS = {
  pulse: 'M2 10h4l2-6 4 12 2-6h4',
  stack: 'M3 5h14M3 10h14M3 15h9',
  clock: `${RING}M10 6v4l3 2`,
  shield: 'M10 2.5 4 5v5c0 3.5 2.5 6 6 7.5 3.5-1.5 6-4 6-7.5V5z',
  braces: 'M7 3Q5 3 5 5v3l-2 2 2 2v3q0 2 2 2M13 3q2 0 2 2v3l2 2-2 2v3q0 2-2 2',
  hash: 'M8 3 6 17M14 3l-2 14M4 7h13M3 13h13',
  page: 'M5 3h7l3 3v11H5zM8 10h4M8 13h4',
  fork: 'M3 13h5l5-7h4M11 13h1M15 13h2',
  past: 'M3.5 10a6.5 6.5 0 1 0 2-4.7L3.5 7m0-3.5V7H7m3 0v3.5l2.5 1.5',
  move: 'M3 7h13m-3-3 3 3-3 3M17 13H4m3-3-3 3 3 3',
  grid: 'M3 3h6v6H3zM11 3h6v6h-6zM3 11h6v6H3zM11 11h6v6h-6z',
  code: 'm7 6-4 4 4 4M13 6l4 4-4 4',
  contrast: `${RING}M10 3v14M10 7h5M10 10h7M10 13h5`,
  keys: 'M2 5h16v10H2zM6 8h.1M10 8h.1M14 8h.1M7 12h6',
  leave: 'M8 4H4v12h4M8 10h9m-3-3 3 3-3 3',
  close: 'm5 5 10 10M15 5 5 15',
  next: 'm8 5 5 5-5 5',
  good: `${RING}M7 10l2 2 4-4`,
  info: `${RING}M10 10v3.5M10 7v.1`,
  warn: 'M10 3 2.5 16h15zM10 8v3.5M10 13.8v.1',
  bad: 'M7 3h6l4 4v6l-4 4H7l-4-4V7zM10 6.5v4M10 13.3v.1',
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 20 20" aria-hidden>
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Logo(): ReactNode {
  return (
    <svg className="logo" viewBox="0 0 32 32" aria-hidden>
      <rect width="32" height="32" rx="7" />
      <path d="M11 8v16m11-14-11 7 11 6" />
    </svg>
  );
}
