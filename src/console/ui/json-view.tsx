import { type ReactNode, useMemo, useState } from 'react';
import { writeJson } from '../../formats/json-text.js';
import { messageOf } from '../api/request.js';
import { Notice } from './states.js';
import { numberOf } from './words.js';

const MAX_CHARACTERS = 100_000;

function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/json' }));
  Object.assign(document.createElement('a'), { href, download: `${name}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

interface JsonViewProps {
  readonly name: string;
  readonly value: unknown;
  /** If `value` is one page, gives the whole to download. */
  readonly readAll?: () => Promise<unknown>;
}

/** Megabytes of text would freeze the page, so the rest is a download away. */
export function JsonView({ name, value, readAll }: JsonViewProps): ReactNode {
  const text = useMemo(() => writeJson(value ?? null, 2), [value]);
  const [state, setState] = useState<{ isReading?: true; failure?: string }>({});
  const save = async (): Promise<void> => {
    setState({ isReading: true });
    try {
      download(name, readAll ? writeJson(await readAll(), 2) : text);
      setState({});
    } catch (error) {
      setState({ failure: messageOf(error) });
    }
  };
  return (
    <>
      <pre tabIndex={0} aria-label="Data">
        {text.slice(0, MAX_CHARACTERS)}
      </pre>
      <p className="muted small">
        {text.length > MAX_CHARACTERS &&
          `The first ${numberOf(MAX_CHARACTERS)} of ${numberOf(text.length)} characters. `}
        <button className="text" disabled={state.isReading} onClick={() => void save()}>
          {state.isReading ? 'Reading…' : 'Download'}
        </button>
      </p>
      {state.failure && <Notice tone="bad">Nothing was saved. {state.failure}</Notice>}
    </>
  );
}
