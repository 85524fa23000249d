import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { choiceOf, hrefWith, onCommitTyping, setParams, useRoute } from '../shell/route.js';
import { wordsOf } from './words.js';

const TYPING_MS = 400;
const PARTS = 'Parts of names, with commas between them. Put a name in double quotes to match only that.';

/** Controls whose values live in the link. `params` are the ones that "Clear" removes. */
export function Filters({ params, children }: { params: readonly string[]; children: ReactNode }): ReactNode {
  const route = useRoute();
  return (
    <div className="row" role="search">
      {children}
      {params.some((param) => route.params[param]) && (
        <a href={hrefWith(Object.fromEntries(params.map((param) => [param, undefined])))}>Clear filters</a>
      )}
    </div>
  );
}

export function TextFilter({ param, label, hint = PARTS }: { param: string; label: string; hint?: string }): ReactNode {
  const value = useRoute().params[param] ?? '';
  const [text, setText] = useState(value);
  const linked = useRef(value);
  const commit = (): void => {
    if (text === linked.current) return;
    linked.current = text;
    setParams({ [param]: text }, { replace: true });
  };
  // The link changes a moment after a commit, and must not undo what has been typed since.
  useEffect(() => {
    if (value !== linked.current) setText((linked.current = value));
  }, [value]);
  useEffect(() => {
    const timer = setTimeout(commit, TYPING_MS);
    return () => clearTimeout(timer);
  }, [text]);
  const commitLatest = useEffectEvent(commit);
  useEffect(() => onCommitTyping(() => commitLatest()), []);
  return (
    <input
      aria-label={label}
      placeholder={label}
      title={hint}
      spellCheck={false}
      autoCapitalize="off"
      value={text}
      onChange={(event) => setText(event.target.value)}
      onBlur={commit}
      onKeyDown={(event) => {
        if (event.key === 'Enter') commit();
      }}
    />
  );
}

export type Choices = Readonly<Record<string, string>>;

export function choicesOf<T extends string>(values: readonly T[]): Readonly<Record<T, string>> {
  return Object.fromEntries(values.map((value) => [value, wordsOf(value)])) as Record<T, string>;
}

export function ChoiceFilter({ param, label, choices }: { param: string; label: string; choices: Choices }): ReactNode {
  const linked = useRoute().params[param] ?? '';
  const value = choiceOf(linked, choices) ?? linked;
  return (
    <select
      aria-label={label}
      className={value && 'set'}
      value={value}
      onChange={(event) => setParams({ [param]: event.target.value })}
    >
      <option value="">{label}: any</option>
      {Object.entries({ ...(value && !Object.hasOwn(choices, value) ? { [value]: value } : {}), ...choices }).map(
        ([choice, text]) => (
          <option key={choice} value={choice}>
            {label}: {text}
          </option>
        ),
      )}
    </select>
  );
}

/** One of a few views. The choice with the empty key is the default. */
export function Tabs({ param, label, choices }: { param: string; label: string; choices: Choices }): ReactNode {
  const value = useRoute().params[param] ?? '';
  return (
    <nav className="tabs" aria-label={label}>
      {Object.entries(choices).map(([choice, text]) => (
        <a key={choice} href={hrefWith({ [param]: choice })} aria-current={choice === value}>
          {text}
        </a>
      ))}
    </nav>
  );
}
