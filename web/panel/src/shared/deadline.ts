import { Code, ConnectError, type Interceptor } from "@connectrpc/connect";

const usualMs = 20_000;
const slowMs = 5 * 60_000;

/** Whether a method carries a file, counts a whole table, or waits for the mail server, a webhook or the staff service. */
export function isSlowMethod(name: string): boolean {
  return /^(Import|Export)|^(GetWorkflowStats|CreateBulkOperation|CreateRun|SendTestMail|TestSubscription|UploadImage|ErasePerson)$/.test(
    name,
  );
}

/** Ends a call that has fallen silent, which a browser would wait for without end. Each message of a stream starts the time anew. */
export const giveUpOnSilence: Interceptor = (next) => async (request) => {
  const limit = isSlowMethod(request.method.name) ? slowMs : usualMs;
  const response = await within(limit, next(request));

  return response.stream ? { ...response, message: eachWithin(limit, response.message) } : response;
};

// Connect aborts the request once an interceptor has thrown.
function within<Result>(limit: number, answer: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new ConnectError("no answer in time", Code.DeadlineExceeded)), limit);

    void answer.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

function eachWithin<Message>(limit: number, messages: AsyncIterable<Message>): AsyncIterable<Message> {
  const iterator = messages[Symbol.asyncIterator]();

  return { [Symbol.asyncIterator]: () => ({ next: () => within(limit, iterator.next()) }) };
}
