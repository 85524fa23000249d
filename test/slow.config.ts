import { defineConfig } from 'vitest/config';
import base from '../vitest.config.js';
import { SLOW_FILES } from './support/slow-files.js';

export default defineConfig({ ...base, test: { ...base.test, include: SLOW_FILES, exclude: [] } });
