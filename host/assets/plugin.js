// opencode-plugin/src/host.js
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, sep } from "node:path";
import { createInterface } from "node:readline";
var VERSION = "0.2.0";
var INSTALL = "Pawl is not installed on this machine. Install it with `cargo install --locked --path host` in a checkout of Pawl, then run `pawl init` in this project.";
var PING_MILLIS = 1e4;
var HostDown = class extends Error {
};
var userFolder = () => join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "pawl");
function findBinary(directory) {
  const name = process.platform === "win32" ? "pawl.exe" : "pawl";
  const places = [join(userFolder(), "bin", VERSION, name)];
  for (let folder = directory; folder !== dirname(folder); folder = dirname(folder)) {
    const note = join(folder, ".pawl", "host-path");
    if (existsSync(note)) places.push(readFileSync(note, "utf8"));
  }
  return process.env.PAWL_BIN || (places.find((place) => existsSync(place)) ?? name);
}
function prepareShell(env, agent, directory) {
  const binary = findBinary(directory);
  env.PAWL_AGENT = agent;
  if (isAbsolute(binary)) env.PATH = `${env.PATH ?? process.env.PATH}${delimiter}${dirname(binary)}`;
}
function hasExtras(folder) {
  const config = join(folder, "pawl.json");
  if (!existsSync(config)) return folder !== dirname(folder) && hasExtras(dirname(folder));
  return existsSync(join(folder, ".opencode", "pawl")) || /"specialists"\s*:\s*true|"as"\s*:\s*"tool"/.test(readFileSync(config, "utf8"));
}
var absolute = (base, path) => isAbsolute(path) ? path : `${base}${sep}${path}`;
var Host = class {
  /** @type {Link | undefined} */
  #link;
  #lease = randomUUID();
  #lastId = 0;
  #directory;
  /** @param {string} directory */
  constructor(directory) {
    this.#directory = directory;
  }
  /**
   * Every request can be repeated safely, so one that a dying host dropped is sent once more.
   * @param {object} request @param {Listener} [listener] @returns {Promise<Reply>}
   */
  request(request, listener = {}) {
    return this.#send(request, listener).catch((error) => {
      if (error instanceof HostDown) return this.#send(request, listener);
      throw error;
    });
  }
  stop() {
    this.#link?.child.stdin.end();
    this.#link = void 0;
  }
  /** @param {object} request @param {Listener} listener @returns {Promise<Reply>} */
  #send(request, listener) {
    return new Promise((resolve, reject) => {
      this.#link ??= this.#start();
      const id = ++this.#lastId;
      this.#link.pending.set(id, { resolve, reject, listener });
      this.#link.child.stdin.write(`${JSON.stringify({ id, ...request }, wellFormed)}
`);
    });
  }
  /** @returns {Link} */
  #start() {
    const options = ["--directory", this.#directory, "--lease", this.#lease, "--plugin-version", VERSION];
    const child = spawn(findBinary(this.#directory), ["serve", ...options], { windowsHide: true });
    const link = { child, pending: /* @__PURE__ */ new Map() };
    let lastWords = "";
    let silentPings = 0;
    const watch = setInterval(() => {
      if (link.pending.size === 0) return;
      if (++silentPings > 3) child.kill("SIGKILL");
      else child.stdin.write('{"id":0,"method":"ping"}\n');
    }, PING_MILLIS).unref();
    const end = (why) => {
      clearInterval(watch);
      if (this.#link === link) this.#link = void 0;
      for (const { reject } of link.pending.values()) reject(new HostDown(why));
      link.pending.clear();
    };
    child.on("error", (error) => end("code" in error && error.code === "ENOENT" ? INSTALL : error.message));
    child.on("close", (code, signal) => end(`Pawl's host stopped (${signal ?? `exit ${code}`}). ${lastWords}`.trim()));
    child.stdin.on("error", () => {
    });
    child.stderr.on("data", (data) => {
      lastWords = `${lastWords}${data}`.slice(-500);
    });
    createInterface({ input: child.stdout }).on("line", (line) => {
      silentPings = 0;
      receive(link, line).catch(() => child.kill("SIGKILL"));
    });
    return link;
  }
};
var wellFormed = (_key, value) => typeof value === "string" ? value.toWellFormed() : value;
async function receive({ child, pending }, line) {
  const { id, result, error, ask, progress } = JSON.parse(line);
  const waiting = pending.get(id);
  if (!waiting) return;
  if (progress) return waiting.listener.progress?.(progress);
  if (ask) {
    const answer = await waiting.listener.ask?.(ask) ?? { approved: false, automatic: true };
    child.stdin.write(`${JSON.stringify({ id, method: "answer", ...answer })}
`);
    return;
  }
  pending.delete(id);
  if (result) waiting.resolve(result);
  else waiting.reject(new Error(error));
}

// opencode-plugin/src/actions.js
var READING = ["read", "glob", "grep", "list", "lsp"];
var WRITING = ["edit", "write", "multiedit"];
var PATCHING = ["apply_patch", "patch"];
var SHELLS = ["bash", "shell"];
var DISPATCHING = ["task", "subagent"];
var HARMLESS = ["todowrite", "todoread", "question", "skill", "webfetch", "websearch", "codesearch", "invalid"];
var PATH_KEYS = ["filePath", "path"];
var PATCH_HEADER = /^(\s*\*\*\* (?:Add File|Update File|Delete File|Move to):)(.*)$/gm;
function dropFillers(args) {
  for (const key of ["task_id", "sessionID"]) if (!/^ses_/.test(args[key])) delete args[key];
  for (const key of ["model", "background", "command"]) if ([null, "", "false"].includes(args[key])) delete args[key];
}
function actionOf(tool, args, directory) {
  const text = (value) => typeof value === "string" ? value : "";
  const paths = PATH_KEYS.filter((key) => text(args[key])).map((key) => absolute(directory, args[key]));
  if (HARMLESS.includes(tool)) return { kind: "read", paths: [] };
  if (READING.includes(tool)) return { kind: "read", paths: paths.length > 0 ? paths : [directory] };
  if (WRITING.includes(tool)) return { kind: "write", paths };
  if (PATCHING.includes(tool)) {
    const headers = [...text(args.patchText).matchAll(PATCH_HEADER)];
    return { kind: "write", paths: headers.map(([, , path]) => absolute(directory, text(path).trim())) };
  }
  const background = Boolean(args.background);
  if (SHELLS.includes(tool)) {
    return { kind: "shell", command: text(args.command), folder: absolute(directory, text(args.workdir)), background };
  }
  if (DISPATCHING.includes(tool)) {
    return {
      kind: "dispatch",
      agent: text(tool === "task" ? args.subagent_type : args.agent),
      description: text(args.description),
      resumes: Boolean(args.task_id || args.sessionID),
      overrides_model: Boolean(args.model),
      background
    };
  }
  return { kind: "other", name: tool };
}
function redirect(tool, args, action) {
  if (action.kind === "shell") Object.assign(args, { command: action.command, workdir: action.folder });
  if (action.kind !== "read" && action.kind !== "write") return;
  const paths = [...action.paths];
  if (PATCHING.includes(tool)) {
    args.patchText = String(args.patchText).replace(PATCH_HEADER, (_, header) => `${header} ${paths.shift()}`);
    return;
  }
  const keys = PATH_KEYS.filter((key) => args[key]);
  for (const key of keys.length > 0 ? keys : ["path"]) if (paths.length > 0) args[key] = paths.shift();
}
var BRIEF = /\n\n# Brief from Pawl\n[\s\S]*\[pawl ticket [^\]]*\]$/;
var hasBrief = (prompt) => BRIEF.test(prompt);
function withoutBrief(tool, args) {
  const hasOne = DISPATCHING.includes(tool) && typeof args?.prompt === "string";
  return hasOne ? { ...args, prompt: args.prompt.replace(BRIEF, "") } : args;
}

// opencode-plugin/src/core.js
import { writeFileSync as writeFileSync2 } from "node:fs";

// opencode-plugin/src/asking.js
var QUICKEST_PERSON_MILLIS = 500;
var NOBODY_THERE = /^This non-interactive run cannot ask|nobody is present to give it$/;
var ANSWERING_FLAGS = ["--auto", "--yolo", "--dangerously-skip-permissions"];
var LONGEST_ANSWER = 4e3;
var Asker = class {
  /** The open questions by their permission's name, each with when OpenCode showed it. @type {Map<string, number>} */
  #shown = /* @__PURE__ */ new Map();
  /** OpenCode has put a prompt up. @param {string} permission */
  shown(permission) {
    if (this.#shown.has(permission)) this.#shown.set(permission, performance.now());
  }
  /**
   * @param {() => Promise<void>} prompt @param {string} permission
   * @param {string} effect What the person's rules say to it. Unless that is to ask, they answer in the person's place.
   * @returns {Promise<import("./host.js").Answer>}
   */
  async answer(prompt, permission, effect) {
    this.#shown.set(permission, performance.now());
    const { approved, said } = await prompt().then(
      () => ({ approved: true }),
      // What the person typed with their refusal, in version 1's error or version 2's.
      (error) => ({ approved: false, said: error?.feedback ?? (error?._tag === "Tool.Error" ? error.message : "") })
    );
    const millis = performance.now() - (this.#shown.get(permission) ?? 0);
    this.#shown.delete(permission);
    if (effect !== "ask" || NOBODY_THERE.test(said ?? "")) return { approved, automatic: true };
    const automatic = millis < QUICKEST_PERSON_MILLIS || ANSWERING_FLAGS.some((flag) => process.argv.includes(flag));
    return { approved, automatic, said: said?.slice(0, LONGEST_ANSWER).toWellFormed() };
  }
};

// opencode-plugin/src/attachments.js
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, extname, join as join2, sep as sep2 } from "node:path";
import { fileURLToPath } from "node:url";
async function withFiles(all, directory, use) {
  if (all.length === 0) return use([]);
  const folder = mkdtempSync(join2(tmpdir(), "pawl-attached-"));
  try {
    const files = [];
    for (const [index, { url, name = "attachment" }] of all.entries()) {
      if (url.startsWith("data:")) {
        const [path, data] = [join2(folder, String(index)), await (await fetch(url)).blob()];
        writeFileSync(path, await data.bytes());
        const ending = extname(name) ? "" : `.${data.type.match(/^(?:image|application)\/(\w+)/)?.[1] ?? "txt"}`;
        files.push({ name: basename(name) + ending, path });
      } else if (url.startsWith("file:")) {
        const path = fileURLToPath(url);
        const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
        if (isFile && !path.startsWith(directory + sep2)) files.push({ name: basename(path), path });
      }
    }
    return await use(files);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

// opencode-plugin/src/display.js
var ROWS_IN_PROMPT = 9;
var COLUMNS_IN_PROMPT = 70;
var LINES_IN_LARGE_PROMPT = 30;
function oneLine(text, width) {
  const line = String(text).replace(/[\s\p{Cc}\p{Cf}]+/gu, " ").trim();
  return line.length > width ? `${line.slice(0, width - 1).toWellFormed()}…` : line;
}
var linesOf = ({ title, detail }) => [title, ...detail.split("\n")].filter(Boolean).map((line) => oneLine(line, Infinity));
function noteFor(question) {
  const lines = linesOf(question);
  const rows = lines.reduce((sum, line) => sum + Math.ceil(line.length / COLUMNS_IN_PROMPT), 1);
  return rows > ROWS_IN_PROMPT ? `Pawl: ${lines.join("\n")}` : void 0;
}
function permissionFor(question) {
  const [, ...lines] = linesOf(question);
  const above = noteFor(question) ? " All of it is in the conversation above." : "";
  const head = `pawl_approve: ${oneLine(question.why, 400)} Allow to ${question.action}.${above}`;
  const more = lines.length - LINES_IN_LARGE_PROMPT;
  return [head, ...lines.slice(0, LINES_IN_LARGE_PROMPT), ...more > 0 ? [`… and ${more} more lines`] : []].join("\n");
}
var ROOM = { bytes: 24e3, lines: 900 };
function shortened(result) {
  const [bytes, lines] = [Buffer.from(result), result.split("\n")];
  if (bytes.length <= ROOM.bytes * 1.5 && lines.length <= ROOM.lines * 1.5) return;
  const start = bytes.subarray(0, ROOM.bytes / 2).toString().split("\n", ROOM.lines / 2);
  const end = bytes.subarray(-ROOM.bytes / 2).toString().split("\n").slice(-ROOM.lines / 2);
  return [...start, "[… the middle is left out …]", ...end].join("\n");
}
function fenced(text) {
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1);
  return `${fence}
${text}
${fence}`;
}
function titleFor(tool, args, reply) {
  const { error, decision, complexity, score, phase, results } = JSON.parse(reply);
  const subject = [args?.action, args?.task_id ?? args?.file ?? args?.title ?? args?.query].filter(Boolean).join(" ");
  const triaged = complexity && `${complexity}, score ${score}`;
  const outcome = error ? "refused" : decision ?? triaged ?? phase?.replaceAll("_", " ") ?? (results && `${results.length} found`);
  const name = tool.replace("pawl_", "").replace("dag", "plan").replace("_", " ");
  return oneLine(`Pawl ${name} ${oneLine(subject, 50)}`, 80) + (outcome ? `: ${outcome}` : "");
}

// opencode-plugin/src/instructions.js
import { readFileSync as readFileSync2, realpathSync, statSync as statSync2 } from "node:fs";
import { dirname as dirname2, join as join3, sep as sep3 } from "node:path";
var Instructions = class {
  /** The files that OpenCode takes, of which the first in a folder counts. */
  names = ["AGENTS.md"];
  /** The files that each session has been given. @type {Map<string, Set<string>>} */
  #given = /* @__PURE__ */ new Map();
  #directory;
  /** @param {string} directory */
  constructor(directory) {
    this.#directory = directory;
  }
  /** Those that are new to the session, from the person's own tree. @param {string} session @param {string} file */
  for(session, file) {
    const given = this.#given.get(session) ?? /* @__PURE__ */ new Set();
    this.#given.set(session, given);
    const below = realpathSync(this.#directory) + sep3;
    const texts = [];
    for (let folder = dirname2(file); folder.startsWith(below); folder = dirname2(folder)) {
      const isFile = (path) => statSync2(path, { throwIfNoEntry: false })?.isFile();
      const found = this.names.map((name) => join3(folder, name)).find(isFile);
      if (!found || found === file || given.has(found)) continue;
      given.add(found);
      texts.push(`Instructions from: ${found}
${readFileSync2(found, "utf8")}`);
    }
    return texts.length > 0 ? `<system-reminder>
${texts.join("\n\n")}
</system-reminder>` : void 0;
  }
  /** @param {string} session */
  forget(session) {
    this.#given.delete(session);
  }
};

// opencode-plugin/src/rules.js
import { existsSync as existsSync2, realpathSync as realpathSync2 } from "node:fs";
import { basename as basename2, dirname as dirname3, join as join4, posix, relative, sep as sep4 } from "node:path";
function fits(pattern, text) {
  const parts = [...pattern].map(
    (char) => ({ "*": ".*", "?": "." })[char] ?? char.replace(/[^\w\s\x80-\uffff-]/, "\\$&")
  );
  return new RegExp(`^${parts.join("")}$`, "s").test(text);
}
var effectOf = (rules, action, resource) => rules.findLast((rule) => fits(rule.action, action) && fits(rule.resource, resource))?.effect ?? "ask";
function forReading(base, all) {
  const own = (rules) => rules.filter(({ action }) => fits(action, "read")).map(({ resource, effect }) => [resource, effect === "allow"]);
  return { base, agents: Object.fromEntries(Object.entries(all).map(([agent, rules]) => [agent, own(rules)])) };
}
var Worktrees = class {
  #top;
  #base;
  /** @param {string} base The folder that OpenCode's rules count from. */
  constructor(base) {
    const folder = realpathSync2(base);
    let top = folder;
    while (!existsSync2(join4(top, ".git")) && top !== dirname3(top)) top = dirname3(top);
    this.#top = `*/pawl*/worktrees/*/${basename2(top)}`;
    this.#base = posix.join(this.#top, relative(top, folder).replaceAll(sep4, "/"));
  }
  /** All that is in them. */
  get inside() {
    return `${this.#top}/*`;
  }
  /** The patterns that stand for this one, in the project and in them. @param {string} action @param {string} resource */
  twins(action, resource) {
    const isAboutFiles = (fits(action, "read") || fits(action, "edit")) && !/^([*/~]|\w:)/.test(resource);
    return isAboutFiles ? [resource, posix.join(this.#base, resource)] : [resource];
  }
  /** The rules that let an agent in, and hold it there as these do in the project. @param {ReadonlyArray<Rule>} rules @returns {Rule[]} */
  rulesFor(rules) {
    const moved = ["read", "edit"].flatMap(
      (action) => rules.filter((rule) => fits(rule.action, action) && !/^([/~]|\w:)/.test(rule.resource)).map(({ resource, effect }) => ({ action, resource: posix.join(this.#base, resource), effect }))
    );
    return [...moved, { action: "external_directory", resource: this.inside, effect: "allow" }];
  }
};

// opencode-plugin/src/tools.json
var tools_default = {
  pawl_triage: {
    description: "Scores a request for a change and starts its run. Call it before any other step.",
    input: {
      type: "object",
      properties: {
        request: {
          description: "What is to be changed",
          type: "string"
        },
        files: {
          description: "The files it touches, new ones too",
          type: "array",
          items: {
            type: "string"
          }
        },
        review: {
          description: "A git ref, such as HEAD: review the edits that exist beyond it",
          type: "string"
        }
      },
      required: [
        "request"
      ]
    }
  },
  pawl_dag: {
    description: "The plan. create: set its tasks. next: start what is ready. complete: finish a task that passed the gate. fail: give one up. retriage: change a task's tier or add files. replan: add or rewrite unfinished tasks.",
    input: {
      type: "object",
      properties: {
        action: {
          type: "string",
          enum: [
            "create",
            "next",
            "complete",
            "fail",
            "retriage",
            "replan"
          ]
        },
        tasks: {
          type: "array",
          items: {
            type: "object",
            properties: {
              id: {
                type: "string"
              },
              desc: {
                type: "string"
              },
              tier: {
                type: "string",
                enum: [
                  "cheap",
                  "smart"
                ]
              },
              files: {
                description: "Files, folders or globs that it may write",
                type: "array",
                items: {
                  type: "string"
                }
              },
              deps: {
                type: "array",
                items: {
                  type: "string"
                }
              },
              fixes: {
                description: "Red checks to turn green",
                type: "array",
                items: {
                  type: "string"
                }
              },
              replaces: {
                description: "The task that it takes over from",
                type: "string"
              },
              weakens: {
                description: "Test files where the request means removing or loosening tests",
                type: "array",
                items: {
                  type: "string"
                }
              },
              adopt: {
                description: "Review the uncommitted changes already in its files",
                type: "boolean"
              }
            },
            required: [
              "id",
              "desc",
              "tier",
              "files"
            ]
          }
        },
        task_id: {
          type: "string"
        },
        retriage_tier: {
          type: "string",
          enum: [
            "cheap",
            "smart"
          ]
        },
        files: {
          type: "array",
          items: {
            type: "string"
          }
        },
        reason: {
          type: "string"
        }
      },
      required: [
        "action"
      ]
    }
  },
  pawl_review_gate: {
    description: "decide (default): judge a task on Pawl's evidence. verdict: the adversary's review. A coder's: blocked (why, in summary), widen (ask for more files), restore (undo its edits to files).",
    input: {
      type: "object",
      properties: {
        task_id: {
          type: "string"
        },
        action: {
          type: "string",
          enum: [
            "decide",
            "verdict",
            "blocked",
            "widen",
            "restore"
          ]
        },
        files: {
          type: "array",
          items: {
            type: "string"
          }
        },
        passed: {
          type: "boolean"
        },
        summary: {
          type: "string"
        },
        findings: {
          type: "array",
          items: {
            type: "object",
            properties: {
              file: {
                type: "string"
              },
              line: {
                type: "integer",
                maximum: 1e9,
                minimum: 0
              },
              issue: {
                type: "string"
              }
            },
            required: [
              "file",
              "issue"
            ]
          }
        }
      },
      required: [
        "task_id"
      ]
    }
  },
  pawl_state: {
    description: "The run: read, full (with evidence), update, reset (drop it), resume (one that was left), undo (the last run, or your own edits to files), ask (the person to allow a command).",
    input: {
      type: "object",
      properties: {
        action: {
          type: "string",
          enum: [
            "read",
            "full",
            "update",
            "reset",
            "resume",
            "undo",
            "ask"
          ]
        },
        patch: {
          type: "object",
          properties: {
            goal: {
              type: "string"
            },
            notes: {
              type: "string"
            }
          }
        },
        run_id: {
          type: "string"
        },
        command: {
          type: "string"
        },
        files: {
          type: "array",
          items: {
            type: "string"
          }
        }
      },
      required: [
        "action"
      ]
    }
  },
  pawl_memory: {
    description: "The project's lasting decisions. Query before deciding; store what the person decides for good. A `convention` is a rule for all work on its `files`. Subagents only query.",
    input: {
      type: "object",
      properties: {
        action: {
          type: "string",
          enum: [
            "store",
            "query",
            "list",
            "update",
            "delete"
          ]
        },
        category: {
          type: "string",
          enum: [
            "product",
            "technical",
            "architecture",
            "convention",
            "lesson"
          ]
        },
        title: {
          type: "string"
        },
        content: {
          type: "string"
        },
        tags: {
          type: "array",
          items: {
            type: "string"
          }
        },
        files: {
          type: "array",
          items: {
            type: "string"
          }
        },
        query: {
          type: "string"
        },
        max_results: {
          type: "integer",
          maximum: 1e3,
          minimum: 1
        },
        id: {
          type: "string"
        }
      },
      required: [
        "action"
      ]
    }
  },
  pawl_compress: {
    description: "Reads code in few tokens. With query: the code that a request concerns. With file: full (no comments), signatures, or minimal (imports and exports).",
    input: {
      type: "object",
      properties: {
        file: {
          type: "string"
        },
        mode: {
          type: "string",
          enum: [
            "full",
            "signatures",
            "minimal"
          ]
        },
        query: {
          type: "string"
        },
        max_tokens: {
          type: "integer",
          maximum: 1e6,
          minimum: 1
        }
      }
    }
  }
};

// opencode-plugin/src/core.js
var AGENTS = ["pawl", "pawl-planner", "pawl-coder", "pawl-coder-hard", "pawl-adversary"];
var SLOW_MILLIS = 3e3;
var READING2 = ["tool", "returned", "compacted"];
var isPawls = (agent) => AGENTS.includes(agent ?? "");
var messageOf = (error) => error instanceof Error ? error.message : String(error);
var trouble = (error) => `Pawl can't go on: ${messageOf(error)}
Next: Stop and tell the person. You can still read.`;
var Core = class {
  /** @type {Record<string, { description: string, input: any }>} */
  tools = tools_default;
  /** Shows slow work, or with no text that it has ended. @type {(session: string, text?: string) => void} */
  show = () => {
  };
  /** Puts a note into the conversation, for the person alone. @type {(session: string, text: string) => Promise<unknown>} */
  tell = () => Promise.resolve();
  /** The person's rules for Pawl's agents. @type {() => Promise<import("./rules.js").RulesByAgent>} */
  rules = () => Promise.resolve({});
  /** What OpenCode runs commands with. @type {string | undefined} */
  shell;
  asker = new Asker();
  instructions;
  #host;
  #directory;
  #base;
  /** The reads under way in worktrees, each with its file in the person's tree. @type {Map<string, string>} */
  #reading = /* @__PURE__ */ new Map();
  /** The calls that were let through, and whose end the host must hear of. @type {Map<string, "ran" | "returned">} */
  #open = /* @__PURE__ */ new Map();
  /** Per session, news that must reach the host before its next request does. @type {Map<string, Promise<unknown>>} */
  #news = /* @__PURE__ */ new Map();
  /** Ends of dispatches that no host was there to hear. @type {object[]} */
  #owed = [];
  /** What each compacted session is told again; null until it is fetched. @type {Map<string, string | null>} */
  #recalled = /* @__PURE__ */ new Map();
  /** @param {string} directory @param {string} [base] The folder that the person's rules count from. */
  constructor(directory, base = directory) {
    this.#directory = directory;
    this.#base = base;
    this.instructions = new Instructions(directory);
    this.#host = new Host(directory);
  }
  /** Only a project with tools or fields of its own waits for the host here. */
  async load() {
    const probe = process.env.PAWL_PROBE;
    if (probe)
      writeFileSync2(probe, await this.#host.request({ agent: "pawl", method: "tools" }).then(() => "ok", messageOf));
    try {
      if (hasExtras(this.#directory))
        this.tools = JSON.parse((await this.#host.request({ agent: "pawl", method: "tools" })).text ?? "");
    } catch {
    }
    return this;
  }
  stop() {
    this.#host.stop();
  }
  /**
   * @param {Caller} caller @param {{ method: string, action?: { kind: string } } & Record<string, unknown>} request
   * @param {{ ask?: import("./asking.js").Prompt, progress?: (text: string) => void }} [listener]
   * @returns {Promise<Reply & { said?: string }>}
   */
  async #request(caller, request, listener) {
    if (this.#news.has(caller.session)) await this.#news.get(caller.session);
    const mayRead = READING2.includes(request.method) || request.action?.kind === "dispatch" || this.#owed.length > 0;
    const reading = mayRead ? forReading(this.#base, await this.rules()) : void 0;
    for (let owed = this.#owed[0]; owed; owed = this.#owed[0]) {
      await this.#host.request({ ...owed, reading });
      this.#owed = this.#owed.filter((other) => other !== owed);
    }
    const started = performance.now();
    let isShown = false;
    const progress = (text) => {
      listener?.progress?.(text);
      isShown ||= performance.now() - started > SLOW_MILLIS;
      if (isShown) this.show(caller.session, text);
    };
    const hide = () => isShown && this.show(caller.session);
    let said;
    const ask = async (question) => {
      hide();
      const [prompt, permission] = [listener?.ask, permissionFor(question)];
      if (!prompt) return { approved: false, automatic: true };
      await this.#note(caller, noteFor(question));
      const effect = effectOf((await this.rules())[caller.agent] ?? [], permission, question.title);
      const answer = await this.asker.answer(() => prompt(question), permission, effect);
      said = answer.said;
      return answer;
    };
    const whole = { ...caller, ...request, shell: this.shell, reading };
    const reply = await this.#host.request(whole, { ask, progress }).finally(hide);
    if (reply.step || request.method === "returned") this.show(caller.session, reply.step);
    if (reply.summary && ["tool", "returned"].includes(request.method))
      await this.#note(caller, `Pawl: ${reply.summary}`);
    return said ? { ...reply, said } : reply;
  }
  /** One that the conversation does not take is shown in passing. @param {Caller} caller @param {string} [text] */
  async #note({ session }, text) {
    if (text) await this.tell(session, text).catch(() => this.show(session, text));
  }
  /** For an event, which OpenCode does not wait for. @param {Caller} caller @param {Promise<unknown>} sending */
  announce({ session }, sending) {
    const all = Promise.allSettled([this.#news.get(session), sending]).then(() => {
      if (this.#news.get(session) === all) this.#news.delete(session);
    });
    this.#news.set(session, all);
  }
  /**
   * The person's message, or a subagent's prompt.
   * @param {Caller} caller @param {string} text @param {import("./attachments.js").Attached[]} [attached]
   * @returns {Promise<Reply>}
   */
  message(caller, text, attached = []) {
    const send = (attachments) => this.#request(caller, { method: "message", text, attachments });
    return withFiles(attached, this.#directory, send).catch((error) => ({ text: trouble(error) }));
  }
  /**
   * Throws to refuse the call. Otherwise it may change `args`.
   * @param {Caller} caller @param {string} call @param {string} tool @param {Arguments} args
   * @param {import("./asking.js").Prompt} [ask] where this hook can ask the person
   * @returns {Promise<Reply>}
   */
  async before(caller, call, tool, args, ask) {
    if (!isPawls(caller.agent)) {
      const isPawlsWork = tool in this.tools || DISPATCHING.includes(tool) && isPawls(args.subagent_type ?? args.agent);
      if (isPawlsWork) throw new Error("Pawl's tools and subagents work only under the pawl agent.");
      return {};
    }
    if (tool in this.tools) return {};
    if (DISPATCHING.includes(tool)) dropFillers(args);
    const action = actionOf(tool, args, this.#directory);
    const request = { method: "before", call, action, ...ask && { can_ask: true } };
    const reply = await this.#request(caller, request, { ask }).catch(
      (error) => action.kind === "read" ? {} : (
        /** @type {Reply} */
        { refused: true, text: trouble(error) }
      )
    );
    if (reply.refused) throw new Error(reply.text);
    if (reply.moved) redirect(tool, args, reply.moved);
    if (reply.original && tool === "read") this.#reading.set(`${caller.session}/${call}`, reply.original);
    if (action.kind === "dispatch") args.prompt = `${args.prompt ?? ""}

${reply.text}`;
    if (action.kind !== "read" && action.kind !== "write") {
      this.#open.set(`${caller.session}/${call}`, action.kind === "dispatch" ? "returned" : "ran");
    }
    return reply;
  }
  /**
   * Gives the text to add to a call's result, or to put in its place.
   * @param {Caller} caller @param {string} call @param {{ report: string, error?: string, lingers?: boolean }} outcome
   * @returns {Promise<Reply>}
   */
  async after(caller, call, outcome) {
    const key = `${caller.session}/${call}`;
    const [method, original] = [this.#open.get(key), this.#reading.get(key)];
    this.#open.delete(key);
    this.#reading.delete(key);
    if (original && !outcome.error) return { text: this.instructions.for(caller.session, original) };
    if (!method) return {};
    const request = { method, call, ...method === "returned" ? outcome : { lingers: outcome.lingers } };
    try {
      const reply = await this.#request(caller, request);
      const short = reply.text && !reply.replaces && shortened(outcome.report);
      return short ? { text: `${short}

${reply.text}`, replaces: true } : reply;
    } catch (error) {
      if (method === "returned") this.#owed.push({ ...caller, ...request });
      return { text: trouble(error) };
    }
  }
  /** A command that went on in the background has ended. @param {Caller} caller @param {string} call */
  exited(caller, call) {
    this.announce(caller, this.#request(caller, { method: "exited", call }));
  }
  /** One of Pawl's own tools. @param {Caller} caller @param {string} name @param {unknown} args @param {ToolContext} context */
  async tool(caller, name, args, { ask, progress, signal }) {
    const interrupt = () => this.interrupted(caller);
    signal.addEventListener("abort", interrupt);
    try {
      const request = { method: "tool", name, arguments: args ?? {} };
      const { text = "{}", said } = await this.#request(caller, request, { ask, progress });
      return said ? JSON.stringify({ the_person_said: said, ...JSON.parse(text) }) : text;
    } catch (error) {
      return JSON.stringify({ error: messageOf(error), next: "Stop and tell the person." });
    } finally {
      signal.removeEventListener("abort", interrupt);
    }
  }
  /**
   * One reply of a model's. Cached input is left out of the tokens, since it is sent again with every call.
   * @param {Caller} caller @param {{ cost: number, tokens: { input: number, output: number, reasoning: number, cache: { write: number } } }} step
   * @param {string} [model]
   */
  spent(caller, { cost, tokens: { input, output, reasoning, cache } }, model) {
    const request = {
      method: "spent",
      model,
      usd: cost || 0,
      tokens: Math.max(Math.round(input + output + reasoning + cache.write), 0) || 0
    };
    if (isPawls(caller.agent)) this.announce(caller, this.#request(caller, request));
  }
  /** It overtakes the session's other news, since it must end any check that they wait for. @param {Caller} caller */
  interrupted(caller) {
    if (caller.agent === "pawl") this.announce(caller, this.#host.request({ ...caller, method: "interrupted" }));
  }
  /** Gives a reminder where the orchestrator has stopped too early. @param {Caller} caller */
  async idle(caller) {
    if (caller.agent !== "pawl") return;
    return (await this.#request(caller, { method: "idle" }).catch(() => (
      /** @type {Reply} */
      {}
    ))).text;
  }
  /** @param {Caller} caller */
  compacted({ session, agent }) {
    if (isPawls(agent)) this.#recalled.set(session, null);
    this.instructions.forget(session);
  }
  /** What a summary must not have lost. It stays the same from turn to turn, for the provider's cache. @param {Caller} caller */
  async recall(caller) {
    if (this.#recalled.get(caller.session) === null && isPawls(caller.agent)) {
      const reply = await this.#request(caller, { method: "compacted" }).catch(() => void 0);
      if (reply) this.#recalled.set(caller.session, reply.text ?? "");
    }
    return isPawls(caller.agent) ? this.#recalled.get(caller.session) : void 0;
  }
};

// opencode-plugin/src/v1-config.js
var asRules = (rules) => typeof rules === "string" ? { "*": rules } : { ...rules ?? {} };
function extendToWorktrees(config, worktrees) {
  const own = AGENTS.map((name) => config.agent?.[name]?.permission).filter(Boolean);
  for (const permission of [config.permission, ...own]) {
    for (const [action, rules] of Object.entries(permission)) {
      if (typeof rules === "string") continue;
      const twinned = Object.entries(asRules(rules)).flatMap(
        ([pattern, effect]) => worktrees.twins(action, pattern).map((twin) => [twin, effect])
      );
      permission[action] = Object.fromEntries(twinned);
    }
  }
  for (const permission of own) {
    permission.external_directory = { ...asRules(permission.external_directory), [worktrees.inside]: "allow" };
  }
}
function allowExtraTools(config, tools) {
  for (const { permission } of AGENTS.map((name) => config.agent?.[name] ?? {})) {
    for (const tool of tools) if (permission && !(tool in tools_default)) permission[tool] ??= "allow";
  }
}
function allowQuestions(config) {
  const [own, persons] = [config.agent?.pawl?.permission, asRules(config.permission)];
  if (own && !("question" in persons || "*" in persons)) own.question ??= "allow";
}
function hideFromOtherAgents(config) {
  const permission = asRules(config.permission);
  config.permission = { ...permission, task: { ...asRules(permission.task), "pawl-*": "deny" }, "pawl_*": "deny" };
}
function configure(config, base, tools) {
  allowQuestions(config);
  hideFromOtherAgents(config);
  extendToWorktrees(config, new Worktrees(base));
  allowExtraTools(config, tools);
}
async function rulesOf(client) {
  const agents = (await client.app?.agents({ throwOnError: true }))?.data ?? [];
  const own = agents.filter(({ name }) => isPawls(name));
  return Object.fromEntries(
    own.map(({ name, permission }) => [
      name,
      permission.map((rule) => ({ action: rule.permission, resource: rule.pattern, effect: rule.action }))
    ])
  );
}
function likelyShell(configured) {
  const named = configured || process.env.SHELL;
  if (named && !/\b(fish|nu)(\.exe)?$/.test(named)) return named;
  return process.platform === "win32" ? "powershell" : "sh";
}
function instructionNames() {
  const isOff = ["", "_PROMPT"].some(
    (end) => /^(1|true)$/i.test(process.env[`OPENCODE_DISABLE_CLAUDE_CODE${end}`] ?? "")
  );
  return ["AGENTS.md", ...isOff ? [] : ["CLAUDE.md"], "CONTEXT.md"];
}

// opencode-plugin/src/v1.js
var HOUSEKEEPERS = ["title", "summary", "compaction"];
var GOING_ON = ["tool-calls", "unknown"];
var CANCELLED = "Task cancelled";
var ABORTED = "MessageAbortedError";
async function addNote(client, call, text) {
  if (!call) throw new Error("The session has made no call.");
  const [{ sessionID, messageID }, now] = [call, Date.now()];
  const id = `${call.id}p${now}`;
  const body = {
    id,
    sessionID,
    messageID,
    type: "text",
    text: fenced(text),
    ignored: true,
    time: { start: now, end: now }
  };
  const url = `/session/${sessionID}/message/${messageID}/part/${id}`;
  await client._client.patch({ url, body, headers: { "content-type": "application/json" }, throwOnError: true });
}
function forModel(parts) {
  const isNote = (part) => part.type === "text" && part.ignored && /^`+\nPawl: /.test(part.text);
  return parts.filter((part) => !isNote(part)).map(
    (part) => part.type === "tool" ? { ...part, state: { ...part.state, input: withoutBrief(part.tool, part.state.input) } } : part
  );
}
async function server({ directory, worktree = directory, client }) {
  const core = await new Core(directory, worktree).load();
  let rules;
  core.rules = async () => rules ??= await rulesOf(client);
  core.shell = likelyShell();
  core.instructions.names = instructionNames();
  const picked = /* @__PURE__ */ new Map();
  core.show = (_, message) => {
    if (message)
      client.tui.showToast({ body: { title: "Pawl", message, variant: "info", duration: 5500 } }).catch(() => {
      });
  };
  const calls = /* @__PURE__ */ new Map();
  const models = /* @__PURE__ */ new Map();
  core.tell = (session, text) => addNote(client, calls.get(session), text);
  const agents = /* @__PURE__ */ new Map();
  const callerOf = (session) => ({ session, agent: agents.get(session) ?? "" });
  const midTurn = /* @__PURE__ */ new Set();
  const register = ([name, { description }]) => [
    name,
    {
      description,
      args: {},
      execute: async (args, context) => {
        const output = await core.tool({ session: context.sessionID, agent: context.agent }, name, args, {
          ask: (question) => context.ask({
            permission: permissionFor(question),
            patterns: [question.title],
            always: [],
            metadata: question
          }),
          progress: (title) => context.metadata({ title }),
          signal: context.abort
        });
        return { title: titleFor(name, args, output), output };
      }
    }
  ];
  async function remind(caller) {
    const text = await core.idle(caller);
    if (!text) return;
    const [model, parts] = [
      picked.get(caller.session),
      [{ type: (
        /** @type {const} */
        "text"
      ), text, synthetic: true }]
    ];
    const body = { agent: caller.agent, parts, model, variant: model?.variant };
    await client.session.promptAsync({ path: { id: caller.session }, body });
  }
  return {
    tool: Object.fromEntries(Object.entries(core.tools).map(register)),
    config: async (config) => {
      configure(config, worktree, Object.keys(core.tools));
      core.shell = likelyShell(Object(config).shell);
    },
    dispose: async () => core.stop(),
    "tool.definition": async ({ toolID }, output) => {
      if (toolID === "bash") core.shell = output.description.match(/, Shell: (.+)/)?.[1] ?? core.shell;
      const definition = Object.entries(core.tools).find(([name]) => name === toolID);
      if (definition) Object.assign(output, { jsonSchema: definition[1].input });
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      agents.set(sessionID, message.agent);
      picked.set(sessionID, message.model);
      const [first] = parts;
      if (isPawls(message.agent) && message.agent !== "pawl" && first?.type === "text" && hasBrief(first.text))
        parts.splice(1);
      const own = parts.filter((part) => part.type !== "text" || !part.synthetic);
      if (!isPawls(message.agent) || own.length === 0) return;
      const written = own.flatMap((part) => part.type === "text" ? [part.text] : []).join("\n");
      const attached = parts.flatMap((part) => part.type === "file" ? [{ url: part.url, name: part.filename }] : []);
      const { text, model } = await core.message(callerOf(sessionID), written, attached);
      if (model) {
        const [providerID = "", ...rest] = model.split("/");
        message.model = { providerID, modelID: rest.join("/") };
      }
      const id = `${parts.at(-1)?.id}p`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "chat.params": async ({ sessionID, agent, model }) => {
      if (!HOUSEKEEPERS.includes(agent)) agents.set(sessionID, agent);
      if (agent === "pawl" && model) models.set(sessionID, `${model.providerID}/${model.id}`);
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      await core.before(callerOf(sessionID), callID, tool, args ?? {});
    },
    "tool.execute.after": async ({ sessionID, callID }, output) => {
      const { text, replaces } = await core.after(callerOf(sessionID), callID, { report: output?.output ?? "" });
      if (text) output.output = replaces ? text : `${output.output ?? ""}

${text}`;
    },
    "shell.env": async ({ sessionID }, { env }) => {
      const agent = agents.get(sessionID ?? "");
      if (isPawls(agent)) prepareShell(env, agent, directory);
    },
    "experimental.session.compacting": async ({ sessionID }) => core.compacted(callerOf(sessionID)),
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const message of messages) if (message.info.role === "assistant") message.parts = forModel(message.parts);
      const [first] = messages;
      const text = first && await core.recall(callerOf(first.info.sessionID));
      if (!text) return;
      const { id, sessionID } = first.info;
      first.parts = [...first.parts, { id: `${id}p`, sessionID, messageID: id, type: "text", text, synthetic: true }];
    },
    event: async ({ event }) => {
      if (String(event.type) === "permission.asked") {
        core.asker.shown(Object(event.properties).permission);
      } else if (event.type === "message.part.updated") {
        const { part } = event.properties;
        const caller = callerOf(part.sessionID);
        if (part.type === "step-finish") {
          core.spent(caller, part, models.get(caller.session));
          if (GOING_ON.includes(part.reason)) midTurn.add(caller.session);
          else midTurn.delete(caller.session);
        }
        if (part.type === "tool" && caller.agent === "pawl") calls.set(caller.session, part);
        if (part.type !== "tool" || part.state.status !== "error") return;
        if (part.state.error === CANCELLED) core.interrupted(caller);
        core.announce(caller, core.after(caller, part.callID, { report: "", error: part.state.error }));
      } else if (event.type === "message.updated") {
        const { info } = event.properties;
        if (info.role === "assistant" && info.error?.name === ABORTED) midTurn.add(info.sessionID);
      } else if (event.type === "session.error") {
        const caller = callerOf(event.properties.sessionID ?? "");
        midTurn.delete(caller.session);
        if (event.properties.error?.name === ABORTED) core.interrupted(caller);
      } else if (event.type === "session.idle") {
        const caller = callerOf(event.properties.sessionID);
        if (midTurn.delete(caller.session)) core.interrupted(caller);
        else core.announce(caller, remind(caller));
      }
    }
  };
}

// opencode-plugin/src/v2-background.js
var STILL_AT_WORK = "Pawl: The subagent is still at work.\nNext: Wait for it. Its result will come with the next step.";
var EXITS_KEPT = 100;
var Background = class {
  /** By the shell's id. @type {Map<string, Call>} */
  #commands = /* @__PURE__ */ new Map();
  /** The latest shells to have ended, as one may before its call has returned. @type {string[]} */
  #exited = [];
  /** By the subagent's session. @type {Map<string, Call>} */
  #dispatches = /* @__PURE__ */ new Map();
  #core;
  #context;
  /** @param {import("./core.js").Core} core @param {import("@opencode/plugin").Plugin.Context} context */
  constructor(core, context) {
    this.#core = core;
    this.#context = context;
  }
  /**
   * In place of `Core.after`, for a call whose result says that it is still running.
   * @param {Call} open @param {Record<string, any>} metadata @param {string} report
   * @returns {Promise<import("./host.js").Reply>}
   */
  async begin(open, { shellID, sessionID }, report) {
    if (!shellID) {
      this.#dispatches.set(sessionID, open);
      return { text: STILL_AT_WORK };
    }
    const reply = await this.#core.after(open.caller, open.call, { report, lingers: true });
    this.#commands.set(shellID, open);
    if (this.#exited.includes(shellID)) this.exited(shellID);
    return reply;
  }
  /** @param {string} shell */
  exited(shell) {
    const open = this.#commands.get(shell);
    this.#commands.delete(shell);
    this.#exited = [shell, ...this.#exited.slice(0, EXITS_KEPT)];
    if (open) this.#core.exited(open.caller, open.call);
  }
  /** A session has stopped. If it is such a subagent's, its dispatch returns now. @param {string} sessionID @param {string} [error] */
  async stopped(sessionID, error) {
    const open = this.#dispatches.get(sessionID);
    if (!open) return;
    this.#dispatches.delete(sessionID);
    const last = (await this.#context.session.context({ sessionID })).findLast(({ type }) => type === "assistant");
    const parts = last?.type === "assistant" ? last.content : [];
    const report = parts.map((part) => part.type === "text" ? part.text : "").join("");
    const { text } = await this.#core.after(open.caller, open.call, { report, error });
    if (text) await this.#context.session.synthetic({ sessionID: open.caller.session, text, resume: Boolean(error) });
  }
};

// opencode-plugin/src/v2.js
var OUT_OF_SIGHT = /^(execute$|opencode[._])/;
var NOTE = "Pawl showed the person a note.";
function showInTitle(context) {
  const MARK = " (Pawl) · ";
  let queue = Promise.resolve();
  return (sessionID, text) => {
    const retitle = async () => {
      const own = ((await context.session.get({ sessionID })).title ?? "").split(MARK).at(-1) ?? "";
      await context.session.update({ sessionID, title: text ? `${text}${MARK}${own}` : own });
    };
    queue = queue.then(retitle).catch(() => {
    });
  };
}
function promptIn(context, { sessionID, agent, messageID, id }) {
  return (question) => context.permission.assert({
    sessionID,
    agent,
    action: permissionFor(question),
    resources: [question.title, ...question.detail.split("\n").filter(Boolean)],
    source: { type: "tool", messageID, id }
  });
}
function forModel2(messages) {
  return messages.filter(({ role, content: [first] }) => !(role === "user" && first?.type === "text" && first.text === NOTE)).map((message) => {
    if (message.role !== "assistant") return message;
    const content = message.content.map(
      (part) => part.type === "tool-call" ? { ...part, input: withoutBrief(part.name, Object(part.input)) } : part
    );
    return { ...message, content };
  });
}
async function setup(context) {
  if (!context.tool) return;
  const core = await new Core(context.location.directory).load();
  const background = new Background(core, context);
  const worktrees = new Worktrees(context.location.directory);
  core.rules = async () => {
    const own = (await context.agent.list()).data.filter(({ id }) => isPawls(id));
    return Object.fromEntries(own.map(({ id, permissions }) => [id, permissions]));
  };
  core.show = showInTitle(context);
  core.tell = (sessionID, description) => context.session.synthetic({ sessionID, text: NOTE, description, resume: false });
  const models = /* @__PURE__ */ new Map();
  const agents = /* @__PURE__ */ new Map();
  const shells = /* @__PURE__ */ new Map();
  const callerOf = ({ sessionID, agent }) => ({
    session: sessionID,
    agent: agent ?? agents.get(sessionID) ?? ""
  });
  await context.tool.transform((tools) => {
    for (const [name, { description }] of Object.entries(core.tools)) {
      tools.add({
        name,
        description,
        // The host checks the input, and words what is wrong with it. Models are shown the real schema, below.
        input: { type: "object" },
        options: { codemode: false },
        execute: async (args, call) => {
          const content = await core.tool(callerOf(call), name, args, {
            ask: promptIn(context, call),
            progress: (title) => void call.progress({ title }).catch(() => {
            }),
            signal: call.signal
          });
          return { content, metadata: { title: titleFor(name, Object(args), content) } };
        }
      });
    }
  });
  await context.session.hook("context", async (request) => {
    const caller = callerOf(request);
    if (isPawls(caller.agent)) agents.set(caller.session, caller.agent);
    else agents.delete(caller.session);
    if (caller.agent === "pawl") models.set(caller.session, `${request.model.providerID}/${request.model.id}`);
    core.shell = request.tools.shell?.description.match(/Commands run on .*? using (.+?)\. /)?.[1] ?? core.shell;
    if (models.has(caller.session)) request.messages = forModel2(request.messages);
    for (const [name, tool] of Object.entries(request.tools)) {
      const own = Object.entries(core.tools).find(([ownName]) => ownName === name)?.[1];
      if (isPawls(caller.agent) ? OUT_OF_SIGHT.test(name) : own) delete request.tools[name];
      else if (own) tool.input = own.input;
    }
    const [text, [first]] = [await core.recall(caller), request.messages];
    if (text && first?.role === "user") {
      request.messages[0] = { ...first, content: [...first.content, { type: "text", text }] };
    }
  });
  await context.session.hook("prompt", async ({ sessionID, prompt }) => {
    const { agent, permissions = [] } = await context.session.get({ sessionID });
    if (!isPawls(agent)) return;
    if (agent !== "pawl" && !permissions.some(({ resource }) => resource === worktrees.inside)) {
      const added = worktrees.rulesFor([...(await core.rules())[agent] ?? [], ...permissions]);
      await context.session.update({ sessionID, permissions: [...permissions, ...added] });
    }
    const attached = (prompt.files ?? []).map(({ uri, name }) => ({ url: uri, name }));
    const { text } = await core.message({ session: sessionID, agent }, prompt.text, attached);
    if (text) prompt.text += `

${text}`;
  });
  await context.tool.hook("execute.before", async (call) => {
    if (isPawls(call.agent) && OUT_OF_SIGHT.test(call.tool)) {
      throw new Error(`Pawl refused: its agents may not use ${call.tool}.
Next: Call the tool that you need directly.`);
    }
    const args = { ...Object(call.input) };
    const { model } = await core.before(callerOf(call), call.id, call.tool, args, promptIn(context, call));
    if (!isPawls(call.agent)) return;
    call.input = model ? { ...args, model } : args;
    if (call.tool === "shell") shells.set(`${call.sessionID}/${call.id}`, { command: args.command, agent: call.agent });
  });
  await context.shell.hook("create.before", ({ command, env }) => {
    const shell = [...shells.values()].find((known) => known.command === command);
    if (shell) prepareShell(env, shell.agent, context.location.directory);
  });
  await context.tool.hook("execute.after", async (call) => {
    if (!isPawls(call.agent)) return;
    shells.delete(`${call.sessionID}/${call.id}`);
    if (call.status === "error") {
      const { text: text2 } = await core.after(callerOf(call), call.id, { report: "", error: call.error.message });
      if (text2) Object.assign(call.error, { message: `${call.error.message}

${text2}` });
      return;
    }
    const { content = [], metadata } = call.result;
    const parts = typeof content === "string" ? [{ type: (
      /** @type {const} */
      "text"
    ), text: content }] : content;
    const report = parts.map((part) => part.type === "text" ? part.text : "").join("");
    const { text, replaces } = await (metadata?.status === "running" && ["shell", "subagent"].includes(call.tool) ? background.begin({ caller: callerOf(call), call: call.id }, metadata, report) : core.after(callerOf(call), call.id, { report }));
    if (text)
      call.result = { ...call.result, content: [...replaces ? [] : parts, { type: "text", text: `

${text}` }] };
  });
  await context.session.hook("compaction", (request) => core.compacted(callerOf({ sessionID: request.sessionID })));
  await context.session.hook("experimental.idle", async ({ sessionID, background: running }) => {
    await background.stopped(sessionID);
    if (running.some(({ kind }) => kind === "subagent")) return;
    const text = await core.idle(callerOf({ sessionID }));
    if (text) await context.session.synthetic({ sessionID, text });
  });
  const stopping = new AbortController();
  const listen = async () => {
    for await (const event of context.event.subscribe({ signal: stopping.signal })) {
      if (event.type === "session.step.ended") {
        core.spent(callerOf({ sessionID: event.data.sessionID }), event.data, models.get(event.data.sessionID));
      } else if (event.type === "session.execution.interrupted" || event.type === "session.execution.failed") {
        const caller = callerOf({ sessionID: event.data.sessionID });
        if (event.type === "session.execution.interrupted") core.interrupted(caller);
        core.announce(caller, background.stopped(caller.session, "It was cut off in the background."));
      } else if (event.type === "shell.exited" || event.type === "shell.deleted") background.exited(event.data.id);
      else if (event.type === "permission.asked") core.asker.shown(event.data.action);
    }
  };
  listen().catch((error) => stopping.signal.aborted || console.error("Pawl no longer hears OpenCode's events:", error));
  return () => {
    stopping.abort();
    core.stop();
  };
}

// opencode-plugin/src/index.js
var index_default = { id: "pawl", server, setup };
export {
  index_default as default
};
