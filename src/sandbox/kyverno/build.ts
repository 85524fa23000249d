import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { parse, stringify } from 'yaml';
import { errorMessage } from '../../kube/errors.js';
import { SetupError } from '../../runtime/errors.js';
import { asRecord, asText } from '../../runtime/json.js';
import { findConda, findProgram } from '../binaries.js';
import { type InstallContext, installFromConda, runProgram } from '../install.js';

export const KYVERNO_VERSION = 'v1.19.1';

const MODULE = 'github.com/kyverno/kyverno';
/** The module's hash, as a `go.sum` holds it. */
const MODULE_SUM = 'h1:/MkgFii3/VlQfKR1JpC9tVwNNVNQTt2S4U6qCsafsTU=';
/** What the module's `go.mod` asks for. */
const GO_VERSION = '1.26.6';
const COMMANDS = [
  'kyverno',
  'background-controller',
  'reports-controller',
  'cleanup-controller',
  'cli/kubectl-kyverno',
];
const ALTERNATIVES = 'or micromamba, or set KYVERNO_DIR to a folder that has Kyverno ready';

export interface BuildFolders {
  readonly cache: string;
  /** Where the programs and `chart.yaml` go. */
  readonly folder: string;
  /** For whatever is not kept. */
  readonly scratch: string;
  /** Where to look for Go, helm and conda. */
  readonly path: readonly string[];
}

/** Builds Kyverno's programs from its Go module, and renders the chart that is inside it. */
export async function buildKyverno(folders: BuildFolders, outer: InstallContext): Promise<void> {
  const { cache, folder, scratch } = folders;
  // The user's own module, workspace or target platform must not reach this build.
  const env = { ...outer.env, CGO_ENABLED: '0', GOWORK: 'off', GOOS: '', GOARCH: '', GOTMPDIR: scratch };
  const context = { ...outer, env };
  await writeFile(join(scratch, 'go.mod'), `module scratch\n\ngo ${GO_VERSION}\n`);
  const go = await findTool(folders, context, {
    name: 'go',
    title: `Go ${GO_VERSION} or later`,
    check: ['list', '-m'],
    condaPackage: `go-nocgo>=${GO_VERSION}`,
  });
  const helm = await findTool(folders, context, {
    name: 'helm',
    title: 'helm',
    check: ['version'],
    condaPackage: 'kubernetes-helm=4',
  });

  context.progress(`Installing Kyverno ${KYVERNO_VERSION} into ${cache} (once): about 15 CPU minutes and 5 GB ...`);
  const source = await download(go, scratch, context);
  await mkdir(folder);
  // First, so that a fault here does not cost a build.
  await writeFile(join(folder, 'chart.yaml'), await renderChart(helm, source, join(scratch, 'chart'), context));
  // `go install` refuses a module whose go.mod has a `replace`, so it is built in its own folder.
  const ldflags = `-s -w -X ${MODULE}/pkg/version.BuildVersion=${KYVERNO_VERSION}`;
  const packages = COMMANDS.map((command) => `./cmd/${command}`);
  await runProgram(go, ['build', '-v', '-trimpath', '-ldflags', ldflags, '-o', `${folder}/`, ...packages], context, {
    cwd: source,
    progressEveryMs: 15_000,
    describe: (seconds, lines) => `${seconds} s: ${lines} modules and packages fetched or compiled`,
  });
}

interface Tool {
  readonly name: string;
  readonly title: string;
  /** Arguments with which a version that will not do fails. */
  readonly check: readonly string[];
  readonly condaPackage: string;
}

/** The one on `PATH` if it will do, and otherwise conda-forge's, for this build only. */
async function findTool({ scratch, path }: BuildFolders, context: InstallContext, tool: Tool): Promise<string> {
  const own = findProgram(tool.name, path);
  let problem = `${tool.name} is not on PATH`;
  if (own) {
    try {
      await runProgram(own, tool.check, context, { cwd: scratch });
      return own;
    } catch (error) {
      context.signal?.throwIfAborted();
      problem = errorMessage(error);
    }
  }
  const conda = findConda(path);
  if (!conda) throw new SetupError(`building Kyverno needs ${tool.title}, but ${problem}; install it ${ALTERNATIVES}`);
  context.progress(`Fetching ${tool.title} from conda-forge, since ${problem} ...`);
  const prefix = join(scratch, tool.name);
  await installFromConda(conda, [tool.condaPackage], prefix, context);
  const fetched = findProgram(tool.name, [join(prefix, 'bin'), join(prefix, 'Library', 'bin')]);
  if (!fetched) throw new SetupError(`conda-forge's ${tool.condaPackage} did not give ${tool.name}`);
  return fetched;
}

/** Gives the module's folder in Go's own cache, which is read-only. */
async function download(go: string, cwd: string, context: InstallContext): Promise<string> {
  const args = ['mod', 'download', `${MODULE}@${KYVERNO_VERSION}`];
  // With -json a failure is told on standard output, so that run comes second, and only reads the cache.
  await runProgram(go, args, context, { cwd });
  const facts = asRecord(JSON.parse(await runProgram(go, args.toSpliced(2, 0, '-json'), context, { cwd })));
  const folder = asText(facts.Dir);
  if (folder && facts.Sum === MODULE_SUM) return folder;
  throw new SetupError(`${MODULE}@${KYVERNO_VERSION} does not match its pinned checksum, so it was not built`);
}

async function filesUnder(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(folder, join(parentPath, name)))
    .sort();
}

/**
 * Renders a copy of the chart without its dependencies, which helm would have to download. Of those that are on by
 * default, `crds` is inside the chart, and the other holds the policies.kyverno.io CRDs, which the module has too.
 */
async function renderChart(helm: string, source: string, copy: string, context: InstallContext): Promise<string> {
  const chart = join(source, 'charts', 'kyverno');
  for (const file of await filesUnder(chart)) {
    if (file === 'Chart.lock' || file.startsWith(join('charts', 'grafana'))) continue;
    const text = await readFile(join(chart, file), 'utf8');
    await mkdir(dirname(join(copy, file)), { recursive: true });
    await writeFile(
      join(copy, file),
      file === 'Chart.yaml' ? stringify({ ...asRecord(parse(text)), dependencies: undefined }) : text,
    );
  }
  const args = ['template', 'kyverno', copy, '--namespace', 'kyverno', '--no-hooks', '--kube-version', '1.34.0'];
  const documents = [await runProgram(helm, args, context)];
  const crds = join(source, 'config', 'crds', 'policies.kyverno.io');
  for (const file of await filesUnder(crds)) documents.push(await readFile(join(crds, file), 'utf8'));
  return documents.map((text) => `---\n${text.replace(/^---\n/, '')}\n`).join('');
}
