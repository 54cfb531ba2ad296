// Runs a module under node, and reports the cost of the run alone: node v8_peer.mjs MODULE [ARG...]
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const module = new WebAssembly.Module(readFileSync(args[0]));
const wasi = new WASI({ version: "preview1", args });

const usage = process.cpuUsage();
const start = performance.now();
process.exitCode = wasi.start(new WebAssembly.Instance(module, wasi.getImportObject()));
const { user, system } = process.cpuUsage(usage);
console.error(JSON.stringify({ cpu: (user + system) / 1e6, wall: (performance.now() - start) / 1e3 }));
