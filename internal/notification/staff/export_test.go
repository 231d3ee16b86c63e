package staff

import "github.com/dakik-dev/dakik/internal/notification/person"

var NextLink = nextLink

// ReadPage spares the fuzzer a round trip for each input.
func (c *Client) ReadPage(body []byte) ([]person.Person, error) {
	day := peopleList{paths: c.paths}
	err := day.add(body)

	return day.people, err
}
