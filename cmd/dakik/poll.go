package main

import (
	"context"
	"errors"
	"time"

	"github.com/dakik-dev/dakik/internal/sleep"
)

const (
	firstPollDelay   = 25 * time.Millisecond
	longestPollDelay = time.Second
)

// poll looks at something for as long as it is open, and notes each piece of news once. It outlasts a server's restart.
func poll(ctx context.Context, server *remote, subject string, look func() (news string, open bool, err error)) error {
	told := ""

	for delay := firstPollDelay; sleep.For(ctx, delay); delay = min(2*delay, longestPollDelay) {
		news, open, err := look()

		switch {
		case err == nil && !open:
			return nil
		case err != nil && !passing(err):
			return err
		case err != nil:
			news = "lost touch with the server; trying again"
		}

		if news != told && ctx.Err() == nil {
			server.note("%s: %s", subject, news)
			told = news
		}
	}

	return errors.New("stopped waiting")
}
