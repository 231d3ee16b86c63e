import type { Command } from "../gen/dakik/automation/v1/command_pb.js";
import { Grace } from "../loop/grace.js";
import type { Settings } from "../loop/options.js";
import { Condition } from "../loop/wait.js";
import { Action, type CommandHandler, timeLeftMs } from "./action.js";
import { Memory, type Outcome, unknownOutcome } from "./memory.js";
import type { Outbox } from "./outbox.js";
import { mergeOutput, outputTakers } from "./output.js";
import { Queue } from "./queue.js";

const droppedExpired = "dropped an expired command";

interface Device {
  id: string;
  waiting: Command[];
  /** Whether a worker has the device. */
  taken: boolean;
  running?: Action | undefined;
}

/**
 * Decides which commands are acted on, and when.
 *
 * A device is known while it has work. It is then either in line or with exactly one worker, which is what keeps its commands in
 * order and apart.
 */
export class Dispatcher {
  readonly #handler: CommandHandler;
  readonly #results: Outbox;
  readonly #settings: Settings;

  readonly #grace = new Grace("gateway");
  readonly #memory = new Memory();
  readonly #devices = new Map<string, Device>();
  /** The head of the line: the devices that have got a safe command. They are passed over when they come up again. */
  readonly #urgent = new Queue<Device>();
  readonly #line = new Queue<Device>();
  /** By key. It also has the handlers that a safe command has left behind. */
  readonly #running = new Map<string, Action>();
  readonly #changed = new Condition();
  #workers = 0;
  #stopping = false;

  constructor(handler: CommandHandler, results: Outbox, settings: Settings) {
    this.#handler = handler;
    this.#results = results;
    this.#settings = settings;
  }

  /** Takes a command off the stream. It never waits for a handler, so a slow device delays no other. */
  accept(command: Command): void {
    // With no handler left, `stop` is about to return.
    if ((this.#stopping && this.#running.size === 0) || !this.#callsForActing(command)) {
      return;
    }

    const device = this.#devices.get(command.deviceId) ?? this.#addDevice(command.deviceId);

    // Otherwise expired commands would pile up behind a handler that hangs.
    for (let first = device.waiting[0]; first && timeLeftMs(first) <= 0; first = device.waiting[0]) {
      this.#drop(first, droppedExpired);
      device.waiting.shift();
    }

    if (command.safe) {
      this.#makeWay(device);
    }

    device.waiting.push(command);
  }

  /** Forgets the commands that have not begun, since Dakik gives them to the newer copy of the gateway. */
  standBy(): void {
    for (const device of this.#devices.values()) {
      device.waiting = [];
    }
  }

  /** In order, the runs whose handlers are running or whose results the server has yet to take. */
  underWay(): bigint[] {
    const running = Array.from(this.#running.values(), ({ command }) => command.runId);

    return [...new Set([...this.#results.runIds(), ...running])].sort((a, b) => (a < b ? -1 : 1));
  }

  /** Begins no further unsafe command, and returns once every handler that was started has an outcome. */
  async stop(): Promise<void> {
    this.#stopping = true;
    this.#results.changed.notify();

    const idle = this.#changed.until(() => this.#workers === 0 && this.#running.size === 0);

    await this.#grace.stop(this.#settings.stopTimeoutMs, idle);
    await idle;
  }

  #addDevice(id: string): Device {
    const device = { id, waiting: [], taken: false };

    this.#devices.set(id, device);
    this.#line.push(device);

    if (this.#workers < this.#settings.concurrency) {
      this.#workers++;
      // The rest of the message is accepted first, since it may hold a stop that overtakes this command.
      queueMicrotask(() => void this.#work());
    }

    return device;
  }

  /** Otherwise it deals with the command. */
  #callsForActing(command: Command): boolean {
    const { runId, attempt, safe } = command;

    // Safe commands go on while the gateway waits for its handlers, since no other copy gets them meanwhile.
    if (this.#stopping && (!safe || this.#grace.over)) {
      return false;
    }

    const running = this.#running.get(command.idempotencyKey);

    // A safe command's retry waits instead, so that it is acted on if that handler fails.
    if (running && !(running.command.safe && attempt > running.command.attempt)) {
      running.newest = Math.max(running.newest, attempt);

      return false;
    }

    const outcome = this.#memory.answer(command);

    if (outcome) {
      this.#results.add({ runId, attempt, error: outcome.error, output: outcome.output });

      return false;
    }

    if (timeLeftMs(command) <= 0) {
      this.#drop(command, droppedExpired);

      return false;
    }

    return true;
  }

  /**
   * For a device that has got a safe command. Dakik has one attempt in flight to a device, so it has given up on all that came
   * before. A start among those must neither delay the stop nor follow it.
   */
  #makeWay(device: Device): void {
    for (const earlier of device.waiting.filter(({ safe }) => !safe)) {
      this.#drop(earlier, "dropped a command that a safe one has overtaken");
    }

    device.waiting = device.waiting.filter(({ safe }) => safe);

    if (device.running && !device.running.command.safe) {
      device.running.interrupt();
    }

    if (!device.taken) {
      this.#urgent.push(device);
    }
  }

  #drop({ deviceId, idempotencyKey, attempt }: Command, message: string): void {
    this.#settings.logger.warn(message, { device: deviceId, key: idempotencyKey, attempt });
  }

  /** Serves the devices in line until there are none. */
  async #work(): Promise<void> {
    for (let device = this.#nextDevice(); device; device = this.#nextDevice()) {
      while (device.waiting.length > 0) {
        if (this.#results.full) {
          await this.#results.changed.until(() => !this.#results.full || this.#stopping);
        }

        // While it waited, the command may have expired or an earlier copy may have been carried out.
        const command = device.waiting.shift();

        if (command && this.#callsForActing(command)) {
          await this.#actOn(device, new Action(command));
        }
      }

      this.#devices.delete(device.id);
    }

    this.#workers--;
    this.#changed.notify();
  }

  #nextDevice(): Device | undefined {
    for (const queue of [this.#urgent, this.#line]) {
      for (let device = queue.shift(); device; device = queue.shift()) {
        if (!device.taken) {
          device.taken = true;

          return device;
        }
      }
    }

    return undefined;
  }

  /** Returns when the device is free for its next command. */
  async #actOn(device: Device, action: Action): Promise<void> {
    const key = action.command.idempotencyKey;

    device.running = action;
    await Promise.race([this.#carryOut(action), action.overdue]);
    device.running = undefined;

    if (this.#running.has(key)) {
      this.#settings.logger.warn("a handler ignores its signal; going on with the device's safe command", {
        device: device.id,
        key,
      });
    }
  }

  async #carryOut(action: Action): Promise<void> {
    const { deviceId, idempotencyKey: key, runId, attempt, safe } = action.command;
    const { logger } = this.#settings;
    let ended: Outcome | undefined;

    this.#running.set(key, action);

    outputTakers.set(action.signal, (added) => {
      action.output = mergeOutput(action.output, added, logger);

      if (ended) {
        // The memory has the same object, so it repeats the new output too.
        ended.output = action.output;

        if (!this.#results.repeat({ runId, attempt, error: ended.error, output: ended.output })) {
          logger.warn("an output came after the gateway had stopped, and is not reported", { device: deviceId, key });
        }
      }
    });

    const error = await action.run(this.#handler, this.#grace);
    const { output } = action;

    ended = { attempt: action.newest, error, output };

    this.#running.delete(key);
    this.#memory.record(key, ended);
    this.#results.add({ runId, attempt, error, output });
    this.#results.add({ runId, attempt: action.newest, error, output });
    this.#changed.notify();

    if (error?.code === unknownOutcome) {
      logger.warn("the device may or may not have acted", {
        device: deviceId,
        key,
        mayBeRepeated: safe,
        error: error.message,
      });
    }
  }
}
