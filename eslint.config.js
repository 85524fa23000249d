import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';
import { noImportCycle } from './scripts/no-import-cycle.js';

/** A layer may import only the layers after it. */
const LAYERS = ['cli', 'server', 'schema', 'resolvers', 'controllers', 'engine', 'history', 'kube', 'runtime'];

const forbid = (folders, message) => ({ regex: `^(\\.\\./)+(${folders.join('|')})/`, message });

function layer(name, ...more) {
  const above = LAYERS.slice(0, LAYERS.indexOf(name === 'sandbox' ? 'kube' : name));
  const patterns = [forbid([...above, 'sandbox', 'console'], `${name}/ may import only the layers below it.`), ...more];
  return { files: [`src/${name}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

const noGraphql = { regex: '^(graphql|@pothos/)', message: 'GraphQL belongs in resolvers/ and above.' };

export default defineConfig(
  { ignores: ['dist/', '**/*.generated.ts'] },
  { languageOptions: { globals: globals.node } },
  js.configs.recommended,
  { files: ['**/*.{ts,tsx}'], extends: [typescript.configs.recommended] },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { local: { rules: { 'no-import-cycle': noImportCycle } } },
    rules: {
      'local/no-import-cycle': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/no-meaningless-void-operator': 'off',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
      'no-restricted-exports': ['error', { restrictDefaultExports: { direct: true } }],
    },
  },
  layer('server'),
  layer('schema', forbid(['controllers'], 'schema/ reaches controllers through resolvers/.')),
  layer('resolvers', { regex: '^@pothos/', message: 'Pothos belongs in schema/.' }),
  layer('controllers', noGraphql),
  layer('engine', noGraphql),
  layer('history', noGraphql),
  layer('kube', noGraphql),
  layer('runtime', noGraphql),
  layer('sandbox'),
  {
    files: ['src/formats/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^\\.\\./', message: 'formats/ imports no other folder.' }] },
      ],
    },
  },
  {
    files: ['src/console/**'],
    languageOptions: { globals: globals.browser },
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [forbid([...LAYERS, 'sandbox'], 'The console reaches the server only through the public API.')] },
      ],
      'no-restricted-syntax': [
        'error',
        { selector: 'JSXAttribute[name.name="dangerouslySetInnerHTML"]', message: 'Text from the cluster stays text.' },
      ],
    },
  },
);
