package staff

import "github.com/dakik-dev/dakik/internal/notification"

var NextLink = nextLink

// ReadPage spares the fuzzer a round trip for each input.
func (c *Client) ReadPage(body []byte) ([]notification.Person, error) {
	day := list{layout: c.layout}
	err := day.add(body)

	return day.people, err
}
