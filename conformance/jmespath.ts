import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { compileJmesPath, JmesPathError } from '../src/engine/jmespath/compile.js';
import { type CaseResult, DEFAULT_CORPUS } from './result.js';

function judge(given, test): Pick<CaseResult, 'outcome' | 'detail'> {
  const failed = (why) => ({ outcome: 'failed' as const, detail: `${test.expression}: ${why}` });
  try {
    const result = compileJmesPath(test.expression)(given);
    if (test.error) return failed(`expected an error of kind ${test.error}`);
    return isDeepStrictEqual(result, test.result) ? { outcome: 'passed' } : failed(`gave ${JSON.stringify(result)}`);
  } catch (error) {
    if (!(error instanceof JmesPathError)) throw error;
    if (test.error) return { outcome: 'passed' };
    return error.reason === 'unknown-function'
      ? { outcome: 'unsupported', detail: error.message }
      : failed(error.message);
  }
}

/** The official JMESPath compliance tests. Benchmarks, which expect nothing, are left out. */
export async function runJmespath(dir = DEFAULT_CORPUS): Promise<CaseResult[]> {
  const folder = join(dir, 'jmespath');
  const files = existsSync(folder) ? readdirSync(folder).filter((file) => file.endsWith('.json')) : [];
  return files
    .sort()
    .flatMap((file) =>
      JSON.parse(readFileSync(join(folder, file), 'utf8')).flatMap(({ given, cases }, group) =>
        cases.flatMap((test, index) =>
          'result' in test || 'error' in test
            ? [{ area: 'jmespath', name: `${file}:${group}.${index}`, ...judge(given, test) }]
            : [],
        ),
      ),
    );
}
