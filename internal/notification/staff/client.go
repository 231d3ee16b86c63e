// Package staff reads each day's people from an organisation's own HTTP service.
//
// A list is whole or it is an error: an answer that looks wrong is never taken for an empty or a shorter day. Errors
// outlive the people in the logs, so they quote nothing that the service said, and no part of a URL but its host.
package staff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/internal/notification/person"
)

const (
	datePlaceholder = "{date}"
	defaultTimeout  = 30 * time.Second

	maxBytes       = 32 << 20
	maxHeaderBytes = 64 << 10
	maxPages       = 10_000
)

// Config says where the service is, and how its answers are shaped.
type Config struct {
	// URL contains {date}, which becomes a date such as 2026-12-25.
	URL string
	// Token is sent as a bearer token.
	Token string
	// ListPath is the dotted path to the list. It is empty if the answer is the list.
	ListPath string
	// Fields maps name, email, title and unit to their dotted paths in an item. Each is its own path by default.
	Fields map[string]string
	// Timeout bounds all the pages of a day together. 0 is 30 seconds.
	Timeout time.Duration
}

// Client is a notification.Staff. It is safe for concurrent use.
type Client struct {
	url, token string
	timeout    time.Duration
	paths      fieldPaths
	http       *http.Client
}

// New checks the configuration, and does not connect.
func New(config Config) (*Client, error) {
	paths, err := newFieldPaths(config.ListPath, config.Fields)
	if err != nil {
		return nil, err
	}

	client := &Client{
		url:     config.URL,
		token:   strings.TrimSpace(config.Token),
		timeout: cmp.Or(config.Timeout, defaultTimeout),
		paths:   paths,
		http: &http.Client{
			Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, MaxResponseHeaderBytes: maxHeaderBytes},
			CheckRedirect: checkRedirect,
		},
	}

	first, err := client.firstPage(time.Time{})

	switch {
	case err != nil:
		return nil, err
	case strings.ContainsFunc(client.token, func(char rune) bool { return char <= ' ' || char > '~' }):
		return nil, errors.New(`--staff-token must be the token alone: ASCII, with no spaces and no "Bearer"`)
	case client.token != "" && first.User != nil:
		return nil, errors.New("give either --staff-token or a user in --staff-url, not both")
	case client.timeout < 0:
		return nil, errors.New("--staff-timeout must not be negative")
	default:
		return client, nil
	}
}

func (c *Client) firstPage(date time.Time) (*url.URL, error) {
	page, err := url.Parse(strings.ReplaceAll(c.url, datePlaceholder, date.Format(time.DateOnly)))
	if err != nil || page.Hostname() == "" || page.Scheme != "http" && page.Scheme != "https" {
		return nil, errors.New("--staff-url must be an https:// or http:// URL")
	}

	if sent, _, _ := strings.Cut(c.url, "#"); !strings.Contains(sent, datePlaceholder) {
		return nil, errors.New("--staff-url must hold {date}, as in https://staff.example.org/birthdays?on={date}")
	}

	return page, nil
}

// People returns the whole list for the year, month and day of date.
func (c *Client) People(ctx context.Context, date time.Time) ([]person.Person, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout,
		fmt.Errorf("the list took longer than --staff-timeout (%s): %w", c.timeout, context.DeadlineExceeded))
	defer cancel()

	// The next call is most likely a day away.
	defer c.http.CloseIdleConnections()

	page, err := c.firstPage(date)
	if err != nil {
		return nil, err
	}

	day := peopleList{paths: c.paths}
	visited := map[string]bool{}

	for page != nil {
		if visited[page.String()] {
			return nil, fmt.Errorf("the staff service's page %d links back to an earlier page", len(visited))
		}

		if len(visited) == maxPages {
			return nil, fmt.Errorf("the staff service has more than %d pages for one day", maxPages)
		}

		visited[page.String()] = true

		if page, err = c.fetch(ctx, page, &day); err != nil {
			return nil, fmt.Errorf("the staff service, page %d: %w", len(visited), err)
		}
	}

	if len(day.people) > 0 && !day.hasNameOrEmail {
		return nil, errors.New("no item in the staff service's list has a name or an email; check --staff-fields and --staff-list-path")
	}

	if day.hasAddressElsewhere && !day.hasEmailKey {
		return nil, errors.New("no item in the staff service's list has an email, but another key holds addresses; check --staff-fields")
	}

	return day.people, nil
}
