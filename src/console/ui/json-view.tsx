import { type ReactNode, useMemo } from 'react';
import { writeJson } from '../../formats/json-text.js';
import { numberOf } from './words.js';

const MOST_CHARACTERS = 100_000;

function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/json' }));
  Object.assign(document.createElement('a'), { href, download: `${name}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Megabytes of text would freeze the page, so the rest is a download away. */
export function JsonView({ name, value }: { name: string; value: unknown }): ReactNode {
  const text = useMemo(() => writeJson(value ?? null, 2), [value]);
  return (
    <>
      <pre tabIndex={0} aria-label="Data">
        {text.slice(0, MOST_CHARACTERS)}
      </pre>
      <p className="muted small">
        {text.length > MOST_CHARACTERS &&
          `The first ${numberOf(MOST_CHARACTERS)} of ${numberOf(text.length)} characters. `}
        <button className="text" onClick={() => download(name, text)}>
          Download
        </button>
      </p>
    </>
  );
}
