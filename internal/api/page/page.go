// Package page cuts lists into pages by keyset.
package page

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"hash/crc32"

	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/internal/api/apierror"
)

const (
	defaultSize = 50
	// maxBytes ends a page early, before it outgrows the 4 MiB that clients accept by default.
	maxBytes = 3 << 20
)

// Request is a list request.
type Request interface {
	proto.Message
	GetPageSize() int32
	GetPageToken() string
}

// Page is the stretch of a list that a request asks for. Key is what the list is sorted by.
type Page[Key any] struct {
	// After is the key of the last item of the page before; nil on the first page.
	After *Key

	size int
	list uint32
}

type token[Key any] struct {
	List  uint32 `json:"l"`
	After *Key   `json:"a"`
}

// Parse reads a request's page size and token.
func Parse[Key any](request Request) (Page[Key], error) {
	page := Page[Key]{size: cmp.Or(int(request.GetPageSize()), defaultSize), list: fingerprint(request)}
	if request.GetPageToken() == "" {
		return page, nil
	}

	var given token[Key]

	// No key holds U+0000, which PostgreSQL would not take as an argument.
	text, err := base64.RawURLEncoding.DecodeString(request.GetPageToken())
	if err != nil || bytes.Contains(text, []byte(`\u0000`)) || json.Unmarshal(text, &given) != nil || given.List != page.list || given.After == nil {
		return page, apierror.Invalid("page_token", "is not a next_page_token of this list with these filters")
	}

	page.After = given.After

	return page, nil
}

// AfterOr is After, or on the first page a key that comes before every item.
func (p Page[Key]) AfterOr(start Key) Key {
	return *cmp.Or(p.After, &start)
}

// AtMost shortens a page whose items may be large.
func (p Page[Key]) AtMost(size int) Page[Key] {
	p.size = min(p.size, size)

	return p
}

// Limit is how many rows to read: one more than the page holds, which tells whether another follows.
func (p Page[Key]) Limit() int {
	return p.size + 1
}

// Fill turns the rows into the page's items, and returns the token of the next page, if there is one.
func Fill[Key, Row any, Item proto.Message](
	page Page[Key], rows []Row, key func(Row) Key, encode func(Row) Item,
) (items []Item, nextToken string) {
	filled := 0

	for i, row := range rows {
		var item Item

		if i < page.size {
			item = encode(row)
			filled += proto.Size(item)
		}

		if i == page.size || i > 0 && filled > maxBytes {
			// Keys are numbers, strings and times, which always encode.
			text, _ := json.Marshal(token[Key]{List: page.list, After: new(key(rows[i-1]))})

			return items, base64.RawURLEncoding.EncodeToString(text)
		}

		items = append(items, item)
	}

	return items, ""
}

// fingerprint tells one list from another: the method and its filters.
func fingerprint(request Request) uint32 {
	filters := proto.Clone(request).ProtoReflect()
	filters.Clear(filters.Descriptor().Fields().ByName("page_size"))
	filters.Clear(filters.Descriptor().Fields().ByName("page_token"))

	// The request was decoded, so it encodes.
	text, _ := proto.MarshalOptions{Deterministic: true}.
		MarshalAppend([]byte(filters.Descriptor().FullName()), filters.Interface())

	return crc32.ChecksumIEEE(text)
}
