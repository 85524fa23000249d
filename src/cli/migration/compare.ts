import { existsSync } from 'node:fs';
import { isPolicyObject } from '../../engine/validate/drafts.js';
import { writeJson } from '../../formats/json-text.js';
import { hasFields } from '../../runtime/json.js';
import type { Manifest } from '../../sandbox/manifests.js';
import { given } from '../api/api.js';
import * as ops from '../api/operations.generated.js';
import { type Exit, EXIT, UsageError } from '../exit.js';
import { manifestVariable, readManifestInputs } from '../input.js';
import { serialise } from '../output/data.js';
import { inNamespace } from '../output/names.js';
import { type Column, Grid } from '../output/table.js';
import { number, toned, word } from '../output/text.js';
import type { Session } from '../session.js';

export interface CompareFlags {
  readonly filename?: string[];
  readonly offline?: boolean;
}

type Report = ops.CliComparisonFragment;
type Difference = Report['differences'][number];

const ORIGINS = { DERIVED: 'a derived object', GIVEN: 'a given object', CLUSTER: 'an object in the cluster' };

const TRIED_COLUMNS: readonly Column<Report['tried'][number]>[] = [
  { title: 'OBJECTS', cell: ({ source }) => word(source) },
  { title: 'TRIED', cell: ({ total }) => number(total) },
  { title: 'BOTH-FAIL', cell: ({ bothFail }) => number(bothFail) },
  { title: 'DIFFER', cell: ({ differing }) => toned(differing > 0 ? 'bad' : 'faint', number(differing)) },
  { title: 'UNKNOWN', cell: ({ unknown }) => toned(unknown > 0 ? 'warn' : 'faint', number(unknown)) },
];

export async function describeDifference({ out }: Session, difference: Difference): Promise<void> {
  const { source, operation, kind, namespace, name, object, oldObject, namespaceObject, user, changes } = difference;
  const how = operation === 'CREATE' ? '' : ` (${word(operation)})`;
  out.line(
    toned(
      'strong',
      `They differ on ${ORIGINS[source]}, ${inNamespace(`${kind.toLowerCase()}/${name}`, namespace)}${how}:`,
    ),
  );
  const decided = (['old', 'new'] as const).map((side) => [
    '',
    side,
    word(difference[side].verdict),
    difference[side].message,
  ]);
  const changed = changes.map(({ path, old, new: now }) =>
    source === 'CLUSTER' ? ['', path] : ['', path, `old: ${writeJson(old)}`, `new: ${writeJson(now)}`],
  );
  out.lines([...new Grid(out.width).lines(changes.length > 0 ? changed : decided), '']);
  const more = Object.fromEntries(Object.entries({ oldObject, namespaceObject, user }).filter(([, part]) => part));
  if (object) out.document(`${await serialise(hasFields(more) ? { object, ...more } : object, 'yaml')}\n`);
}

async function describe(session: Session, { agreement, differences, tried, fields }: Report): Promise<void> {
  const { out } = session;
  for (const difference of differences) await describeDifference(session, difference);
  if (agreement === 'AGREE')
    out.lines([[toned('good', 'They agree on all that was tried.'), ' That is evidence, and no proof.'], '']);
  if (agreement === 'UNKNOWN')
    out.lines([toned('warn', 'No difference was found, but not everything could be tried.'), '']);
  out.table(
    TRIED_COLUMNS,
    tried.filter(({ total }) => total > 0),
  );
  if (out.wide) out.lines(['', toned('strong', 'Fields that were varied'), ...fields.map((field) => `   ${field}`)]);
}

/** A path, or else a policy in the cluster as kubectl names it. */
async function sourceOf(session: Session, argument: string): Promise<ops.PolicySourceInput> {
  const [, type, name] = /^([\w.]+)\/([^/]+)$/.exec(argument) ?? [];
  if (type && name && !existsSync(argument) && !/\.(ya?ml|json)$/i.test(name)) return { stored: { type, name } };
  const manifests = await readManifestInputs([argument], session.interrupted);
  return {
    manifests: manifests
      .filter(({ object }) => isPolicyObject(object))
      .map((each) => manifestVariable(each, session.flags.namespace)),
  };
}

async function askCluster(
  session: Session,
  [old = '', now = '']: readonly string[],
  manifests: readonly Manifest[],
): Promise<Report> {
  const sides = { old: await sourceOf(session, old), new: await sourceOf(session, now) };
  const api = await session.connect(['POLICY_CACHE', 'GLOBAL_CONTEXT']);
  const objects = manifests.map((each) => manifestVariable(each, session.flags.namespace));
  const { comparePolicies } = await api.ask(ops.ComparePoliciesDocument, {
    input: { ...sides, objects, namespace: api.namespace },
  });
  return given(comparePolicies);
}

export async function compare(
  session: Session,
  words: readonly string[],
  { filename = [], offline }: CompareFlags,
): Promise<Exit> {
  if ([...words, ...filename].filter((path) => path === '-').length > 1)
    throw new UsageError('stdin can be read only once');
  if (offline) session.readsNoCluster();
  const manifests = await readManifestInputs(filename, session.interrupted);
  const report = await (offline ? (await import('./offline.js')).compareOffline : askCluster)(
    session,
    words,
    manifests,
  );
  if (session.format) await session.answer(report, () => undefined);
  else await describe(session, report);
  for (const gap of report.gaps) session.warn(gap);
  for (const note of report.notes) session.note(note);
  return { AGREE: EXIT.ok, DIFFER: EXIT.trouble, UNKNOWN: EXIT.incomplete }[report.agreement];
}
