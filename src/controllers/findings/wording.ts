import type { Component } from '../../engine/kyverno-config.js';
import { shellWord } from '../../formats/shell.js';
import type { ResourceReference } from '../update-request/update-request.js';
import type { Evidence } from './finding.js';

const MAX_NAMES = 3;
const MAX_QUOTE_LENGTH = 400;

/** For a caller who cannot mend the fault, and may not learn where Kyverno is. */
export const TELL_OPERATORS = 'Tell whoever runs Kyverno.';

export const number = (value: number): string => value.toLocaleString('en-US');

export const count = (value: number, noun: string, plural = `${noun}s`): string =>
  `${number(value)} ${value === 1 ? noun : plural}`;

/** `a, b and c`, or `a, b, c and 4 more`. A name that repeats counts once. */
export function listOf(names: Iterable<string>, max = MAX_NAMES, conjunction = 'and'): string {
  const all = [...new Set(names)];
  const shown = all.length > max ? [...all.slice(0, max), `${number(all.length - max)} more`] : all;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} ${conjunction} ${shown.at(-1) ?? ''}` : shown.join();
}

export const controllerName = (component: Component): string => `Kyverno's ${component.replace('-', ' ')}`;

export const nameOf = ({ kind, namespace, name }: ResourceReference): string =>
  `${kind ?? 'object'} ${[namespace, name].filter(Boolean).join('/')}`;

export const subjectsOf = (evidence: readonly Evidence[]): string =>
  listOf(evidence.flatMap(({ subject }) => (subject ? nameOf(subject) : [])).sort());

export const inNamespace = (namespace: string | undefined): string => (namespace ? ` -n ${shellWord(namespace)}` : '');

/** `deployment.apps/web -n shop`, as kubectl and kygraph take it. */
export function argumentsFor({ apiVersion = '', kind = '', namespace, name = '' }: ResourceReference): string {
  const group = apiVersion.includes('/') ? `.${apiVersion.split('/')[0] ?? ''}` : '';
  return shellWord(`${kind.toLowerCase()}${group}/${name}`) + inNamespace(namespace);
}

export const showPolicy = ({ namespace, name = '' }: ResourceReference): string =>
  `get policies ${shellWord(name)}${inNamespace(namespace)}`;

/** Kyverno's own words, on one line. */
export function quote(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return `"${line.length > MAX_QUOTE_LENGTH ? `${line.slice(0, MAX_QUOTE_LENGTH)}…` : line}"`;
}
