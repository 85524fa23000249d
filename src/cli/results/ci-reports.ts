import { isAbsolute, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isViolation } from '../../engine/validate/outcome.js';
import { writeJson } from '../../formats/json-text.js';
import { groupBy } from '../../runtime/group-by.js';
import * as ops from '../api/operations.generated.js';
import { EXIT } from '../exit.js';
import { word } from '../output/text.js';
import type { Finish } from '../session.js';
import { VERSION } from '../version.js';
import { type CheckRun, titleOf } from './check-run.js';
import { policyOf } from './list.js';

/** One line of a report: a rule's result, or something else that decides about a document. */
interface Entry {
  readonly file: string;
  readonly line: number;
  readonly subject: string;
  readonly rule: string;
  readonly level: 'error' | 'warning' | 'unknown' | 'skip' | 'pass';
  readonly message: string;
}

function levelOf(result: ops.CliResultFragment, isStrict: boolean): Entry['level'] {
  if (isViolation(result)) return isStrict || result.enforced ? 'error' : 'warning';
  return result.outcome === 'UNKNOWN' ? 'unknown' : result.outcome === 'SKIP' ? 'skip' : 'pass';
}

function entriesOf({ checked, faults, isStrict }: CheckRun): Entry[] {
  const judged = checked.flatMap((each): Entry[] => {
    const { manifest, check } = each;
    const about = { file: manifest.file, subject: titleOf(each) };
    const entries = check.results.map((result): Entry => ({
      ...about,
      line: manifest.lineOf(result.path),
      rule: [policyOf(result), result.rule].filter(Boolean).join('/'),
      level: levelOf(result, isStrict),
      message: result.message ?? word(result.outcome),
    }));
    const level = check.accepted === null ? 'unknown' : check.accepted ? 'pass' : 'error';
    const message = check.denial ?? (check.accepted ? 'accepted' : check.notes.join(' '));
    return entries.some((entry) => entry.level === level)
      ? entries
      : [...entries, { ...about, line: manifest.lineOf(), rule: 'admission', level, message }];
  });
  return [
    ...judged,
    ...faults.map(({ file, line = 1, message }): Entry => ({
      file,
      line,
      subject: `${file}:${line}`,
      rule: 'bad-document',
      level: 'error',
      message,
    })),
  ];
}

/** XML 1.0 has no way to write most control characters. */
const xml = (text: string): string =>
  text
    .replace(/[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, '\ufffd')
    .replace(/[<>&"\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);

/** A suite for each file, and a case for each rule and object. */
function junit(entries: readonly Entry[]): string {
  const BODIES = { error: 'failure', unknown: 'skipped', skip: 'skipped', warning: 'system-out', pass: undefined };
  const counts = (entries: readonly Entry[]): string => {
    const having = (body: string): number => entries.filter(({ level }) => BODIES[level] === body).length;
    return `tests="${entries.length}" failures="${having('failure')}" errors="0" skipped="${having('skipped')}"`;
  };
  const testCase = ({ file, line, subject, rule, level, message }: Entry): string => {
    const tag = BODIES[level];
    const body = tag
      ? `<${tag}${tag === 'system-out' ? '' : ` message="${xml(message)}"`}>${xml(`${file}:${line}: ${message}`)}</${tag}>`
      : '';
    return `    <testcase classname="${xml(subject)}" name="${xml(rule)}" file="${xml(file)}" line="${line}">${body}</testcase>`;
  };
  const suites = Array.from(
    groupBy(entries, ({ file }) => file),
    ([file, own]) => [`  <testsuite name="${xml(file)}" ${counts(own)}>`, ...own.map(testCase), '  </testsuite>'],
  );
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="kygraph check" ${counts(entries)}>`,
    ...suites.flat(),
    '</testsuites>\n',
  ].join('\n');
}

/** Code scanning wants a path from the root of the checkout, which is taken to be the working folder. */
function uriOf(file: string): string {
  const path = relative('.', file);
  return path.startsWith('..') || isAbsolute(path)
    ? pathToFileURL(file).href
    : path.split(sep).map(encodeURIComponent).join('/');
}

/** SARIF 2.1.0. What passes or is skipped is left out. */
function sarif(all: readonly Entry[]): string {
  const entries = all.filter(({ level }) => level !== 'pass' && level !== 'skip');
  const ruleIds = [...new Set(entries.map(({ rule }) => rule))];
  const results = entries.map(({ file, line, subject, rule, level, message }) => ({
    ruleId: rule,
    ruleIndex: ruleIds.indexOf(rule),
    level: level === 'unknown' ? 'note' : level,
    // Brackets would make a link, and braces a placeholder.
    message: { text: `${subject}: ${message}`.replace(/[[\]\\]/g, '\\$&').replace(/[{}]/g, '$&$&') },
    locations: [{ physicalLocation: { artifactLocation: { uri: uriOf(file) }, region: { startLine: line } } }],
  }));
  const driver = { name: 'kygraph', version: VERSION, rules: ruleIds.map((id) => ({ id })) };
  return `${writeJson({ version: '2.1.0', $schema: 'https://json.schemastore.org/sarif-2.1.0.json', runs: [{ tool: { driver }, results }] }, 2)}\n`;
}

/** One report for all clusters. A cluster that gave no answer fails it. */
export const reportIn =
  (format: 'junit' | 'sarif'): Finish<CheckRun> =>
  (whole, parts, unanswered) => {
    const entries = parts.flatMap(({ cluster, part }) =>
      entriesOf(part).map((entry) => ({ ...entry, subject: [cluster, entry.subject].filter(Boolean).join(': ') })),
    );
    const place = { file: entries[0]?.file ?? 'kygraph', line: 1, rule: 'no-answer', level: 'error' } as const;
    const missing = unanswered.map(({ cluster, message }) => ({ ...place, subject: cluster, message }));
    whole.out.document({ junit, sarif }[format]([...entries, ...missing]));
    return EXIT.ok;
  };
