import { type ReactNode, useId } from 'react';
import type { Tone } from './badge.js';

export function Heading({ title, about, children }: { title: string; about: string; children?: ReactNode }): ReactNode {
  return (
    <header className="heading">
      <div>
        <h1>{title}</h1>
        <p className="muted">{about}</p>
      </div>
      {children}
    </header>
  );
}

interface SectionProps {
  readonly title: string;
  readonly tools?: ReactNode;
  readonly children: ReactNode;
}

export function Card({ title, tools, children }: SectionProps): ReactNode {
  const id = useId();
  return (
    <section className="card stack" aria-labelledby={id}>
      <header className="spread">
        <h2 id={id}>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

/** A part of a drawer. */
export function Part({ title, tools, children }: SectionProps): ReactNode {
  return (
    <section className="part stack">
      <header className="spread">
        <h3>{title}</h3>
        {tools}
      </header>
      {children}
    </section>
  );
}

/** Names and values. Those without a value are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(of).map(
        ([name, value]) =>
          (Boolean(value) || value === 0) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Stat({
  label,
  value,
  tone = 'plain',
  children,
}: {
  label: string;
  value: ReactNode;
  tone?: Tone;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className={`card stat ${tone}`} role="group" aria-label={label}>
      <span className="muted">{label}</span>
      <strong>{value}</strong>
      <span className="muted small">{children}</span>
    </div>
  );
}
