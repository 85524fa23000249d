import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { escapeLine } from '../../formats/escape.js';
import { errorMessage } from '../../kube/errors.js';
import { errorCode, SetupError } from '../../runtime/errors.js';
import { given } from '../api/api.js';
import * as ops from '../api/operations.generated.js';
import { type Exit, EXIT } from '../exit.js';
import { number, toned } from '../output/text.js';
import { toYaml } from '../output/yaml.js';
import type { Session } from '../session.js';
import { isOffline, labelOfNamed, refusalLine, type SelectionFlags, selectionInput } from './selection.js';

export interface ConvertFlags extends SelectionFlags {
  readonly audit?: boolean;
  readonly outputDir?: string;
  readonly overwrite?: boolean;
}

type Answer = NonNullable<ops.ConvertPoliciesQuery['convertPolicies']>;
type Item = Answer['items'][number];

async function askCluster(session: Session, words: readonly string[], flags: ConvertFlags): Promise<Answer> {
  const input = await selectionInput(session, words, flags);
  const api = await session.connect(['POLICY_CACHE', 'GLOBAL_CONTEXT']);
  const { convertPolicies } = await api.ask(ops.ConvertPoliciesDocument, {
    input: { ...input, namespace: api.namespace },
    audit: flags.audit === true,
  });
  return given(convertPolicies);
}

/** The notes go with the twins as comments, so that they reach whoever reviews them. */
const yamlOf = ({ manifests, notes }: Item): string =>
  notes.map((note) => `# ${escapeLine(note)}\n`).join('') +
  manifests.map((manifest) => toYaml(manifest, false, true)).join('---\n');

/** Nothing is written if a file would be lost, since it may have been edited. */
function writeFolder(session: Session, folder: string, items: readonly Item[], overwrites: boolean): void {
  const files = items.map((item) => {
    const parts = [item.namespace ?? '', `${item.name}.${item.kind.toLowerCase()}.yaml`].map((part) =>
      part.replace(/[^\w.-]|^\./g, '_'),
    );
    const own = encodeURIComponent(session.cluster ?? '').replace(/^\./, '%2E');
    return { path: join(folder, own, ...parts), text: yamlOf(item) };
  });
  try {
    const other = files.find(({ path, text }) => existsSync(path) && readFileSync(path, 'utf8') !== text);
    if (other && !overwrites)
      throw new SetupError(`${other.path} is there already, with other content. Give --overwrite to replace it`);
    for (const { path, text } of files) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
      session.out.line(path);
    }
  } catch (error) {
    throw errorCode(error) ? new SetupError(`cannot write to ${folder}: ${errorMessage(error)}`) : error;
  }
}

export async function migrationConvert(session: Session, words: readonly string[], flags: ConvertFlags): Promise<Exit> {
  const answer = isOffline(session, words, flags)
    ? await (await import('./offline.js')).convertOffline(session, flags.filename ?? [], flags.audit === true)
    : await askCluster(session, words, flags);
  const { items, gaps } = answer;
  if (items.length === 0 && flags.filename)
    throw new SetupError('-f holds no classic policy, cleanup policy or exception');
  const converted = items.filter(({ manifests }) => manifests.length > 0);
  const { outputDir, overwrite = false } = flags;
  if (outputDir !== undefined) writeFolder(session, outputDir, converted, overwrite);
  else if (session.format === 'json') await session.answer(answer, () => undefined);
  else session.out.document(converted.map(yamlOf).join('---\n'));

  const refused = items.filter(({ refusals }) => refusals.length > 0);
  for (const item of refused) {
    session.err.line([toned('bad', 'not converted: '), labelOfNamed(item)]);
    for (const refusal of item.refusals) session.err.paragraph(refusalLine(refusal), true);
  }
  for (const gap of gaps) session.warn(gap);
  if (items.length === 0) session.note('There is no classic policy, cleanup policy or exception.');
  else if (items.length > 1)
    session.note(`${number(items.length - refused.length)} of ${number(items.length)} are converted.`);
  return refused.length > 0 ? EXIT.trouble : gaps.length > 0 ? EXIT.incomplete : EXIT.ok;
}
