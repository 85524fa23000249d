import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readArgv } from '../../src/cli/grammar/argv.js';
import { complete } from '../../src/cli/grammar/completion.js';
import { createProgram } from '../../src/cli/program.js';
import { pages } from '../support/docs.js';
import { answerJson, listen } from '../support/loopback.js';
import { isInstalled, useShell } from '../support/shell.js';

const { run, save, start, onTerminal } = useShell();
const program = () => createProgram(new AbortController().signal);
const everyCommand = (command) => command.commands.flatMap((child) => [child, ...everyCommand(child)]);

async function fake(handler) {
  const server = await listen(handler);
  onTestFinished(server.close);
  return server.url;
}

test.each([
  ['get reqests', /unknown command 'reqests'.*requests/],
  ['get requests --state stuck', /Give one of: unset, pending/],
  ['explain web', /cannot explain "web"/],
  ['cancel requests', /by name, by filters .* or with --all/],
  ['cancel requests one --policy other', /in one way/],
  ["cancel requests --policy ''", /An item is empty/],
  ['postpone cm/notes', /--by or --until/],
  ['stop controller/ttl --reason Test', /nothing to stop.*--server.*--state-namespace/],
  ['query \'mutation { resumeControlLoops(input: { ids: ["controller/ttl"] }) { dryRun } }\'', /nothing to stop/],
  [
    'status --server http://127.0.0.1:1 --kubeconfig other',
    /--server is for asking a running kygraph, and --kubeconfig is not/,
  ],
  ['status --token secret', /--token needs --server/],
])('%s is refused before anything is read', async (line, message) => {
  const { code, stdout, stderr } = await run(`kygraph ${line}`, { KYGRAPH_ALL: 'true', KYGRAPH_YES: 'true' });
  expect(stderr).toMatch(/^kygraph: [^\n]+\n$/);
  expect(stderr).toMatch(message);
  expect([code, stdout]).toEqual([2, '']);
});

test('a bad manifest is named by file and line, without its escape codes', async () => {
  save('bad.yaml', '# first\r\n---\r\napiVersion: v1\r\nkind: "Pod\\e[2J"\r\n');
  const fault = ':3: the Pod\\u001b[2J needs a metadata.name, as text\n';
  expect(await run('kygraph match -f bad.yaml')).toMatchObject({ code: 1, stderr: `kygraph: bad.yaml${fault}` });
  expect(await run('kygraph match -f - < bad.yaml')).toMatchObject({ code: 1, stderr: `kygraph: stdin${fault}` });
});

test.each([
  ['-n shop get expiries -o=json', 'get expiries -n shop -ojson'],
  ['get --policy requests ur/one ur/two', 'get ur --policy requests one two'],
  ['--dry-run=server requeue ttl/pods', 'requeue ttl/pods --dry-run'],
  ['-n ttl explain cm/ttl backlog', 'explain cm/ttl -n ttl backlog'],
  ['explain ttl -- -5m', 'explain ttl -- -5m'],
])('%s is read as kubectl would', (typed, read) => {
  expect(readArgv(program(), typed.split(' ')).argv.join(' ')).toBe(read);
});

test('every client command has examples, and they and those in the docs use flags that exist', () => {
  const helps = everyCommand(program())
    .filter((command) => !['serve', 'demo'].includes(command.name()))
    .map((command) => {
      let help = '';
      command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
      expect(help).toContain('Examples:\n  kygraph ');
      return help;
    });
  const manuals = pages.flatMap((page) => readFileSync(page, 'utf8').match(/(?<=```sh\n)[^`]+|`kygraph [^`]+`/g) ?? []);
  const examples = [...[...helps, ...manuals].join('\n').matchAll(/(?:^ *|`)kygraph ([a-z][^`#|\n]*)/gm)];
  expect(examples.length).toBeGreaterThan(70);
  for (const [, example] of examples) {
    const words = example.trim().split(/ +/);
    const { command } = readArgv(program(), words);
    const flags = [command, ...command.commands].flatMap(({ options }) =>
      options.flatMap(({ long, short }) => [long, short]),
    );
    expect(command.parent, example).not.toBeNull();
    expect([...flags, '--help'], example).toEqual(expect.arrayContaining(words.filter((word) => /^-./.test(word))));
  }
});

test('the schema is printed without a cluster', async () => {
  const sdl = readFileSync(new URL('../../schema.graphql', import.meta.url), 'utf8');
  expect((await run('kygraph schema')).stdout.trim()).toBe(sdl.trim());
});

test('asking a server loads neither the schema nor the Kubernetes client', async () => {
  const page = { nodes: [], totalCount: 0, synced: true, pageInfo: { hasNextPage: false } };
  const url = await fake((_, response) => answerJson(response, 200, { data: { policies: page } }));
  const { code, stderr } = await run(`kygraph get policies --server ${url}`, { NODE_DEBUG: 'esm' });
  expect(code).toBe(0);
  // A comment in the bundle names the file that each part came from.
  const loaded = [...new Set(stderr.match(/file:\S+\/dist\/cli\/[\w-]+\.js/g))]
    .flatMap((chunk) => readFileSync(new URL(chunk), 'utf8').match(/^\/\/ (src|node_modules)\/.*/gm) ?? [])
    .join('\n');
  expect(loaded).toContain('src/cli/api/remote.ts');
  expect(loaded).not.toMatch(/node_modules\/graphql|src\/(schema|resolvers|controllers)\//);
  expect(stderr).not.toContain('client-node');
});

test.each([
  ['a web page', (_, response) => response.end('<html>'), /does not answer as kygraph does \(HTTP 200\)/],
  ['a redirect', (_, response) => response.writeHead(307, { location: '/other' }).end(), /HTTP 307/],
  ['a server that hangs', () => undefined, /cannot reach .*nothing arrived for 1 s/, '--request-timeout 1s'],
])('%s gives one clear line', async (_, handler, message, flags = '') => {
  const { code, stderr } = await run(`kygraph get policies --server ${await fake(handler)} ${flags}`);
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
});

describe('completion', () => {
  test.each([
    ['re', ['requeue', 'regenerate', 'resume']],
    ['-n shop get ex', ['expiries']],
    ['get ur --state un', ['unset', 'unknown']],
    ['status --output=y', ['--output=yaml']],
    ['explain cm/notes --names', ['--namespace', '--namespaced-policy-role']],
    ['match -f ', [':files']],
  ])('of "%s"', async (typed, candidates) => {
    expect((await complete(program(), typed.split(' '))).map((line) => line.split('\t')[0])).toEqual(candidates);
  });

  const SHELLS = [
    ['bash', 'bash --norc', 'source <(kygraph completion bash)'],
    ['zsh', 'zsh -f', 'autoload -U compinit; compinit -u -D; source <(kygraph completion zsh)'],
  ];
  for (const [name, shell, setUp] of SHELLS) {
    test.skipIf(!isInstalled(name) || !isInstalled('script'))(`works in ${name}`, async () => {
      save('workload.yaml', '');
      const terminal = onTerminal(shell);
      terminal.type(`${setUp}; echo $((6 * 7))ready\n`);
      await expect.poll(() => terminal.output.stdout).toContain('42ready');
      // Ctrl-A goes back to the start, so that the shell itself says what the line became.
      terminal.type('kygraph mat\t--operation=del\t-f workl\t\x01echo got:\n');
      await expect
        .poll(() => terminal.output.stdout)
        .toContain('got:kygraph match --operation=delete -f workload.yaml\r\n');
    });
  }

  test.skipIf(!isInstalled('fish'))('works in fish', async () => {
    save('workload.yaml', '');
    const asks = ['mat', 'match --operation del', 'match -f workl'].map((typed) => `complete -C 'kygraph ${typed}'`);
    const { stdout } = await start('fish', ['-c', ['kygraph completion fish | source', ...asks].join('; ')]).exited;
    expect(stdout.match(/^\S+/gm)).toEqual(['match', 'delete', 'workload.yaml']);
  });
});
