package workflow

import (
	"fmt"
	"strconv"
	"strings"
)

// token names one attempt of a task, by the number of its transition.
type token struct {
	executionID int64
	number      int32
}

func (t token) String() string {
	return fmt.Sprintf("%d.%d", t.executionID, t.number)
}

// parseToken returns the zero token, which names nothing, for any other text.
func parseToken(text string) token {
	before, after, _ := strings.Cut(text, ".")

	id, idErr := strconv.ParseInt(before, 10, 64)
	number, numberErr := strconv.ParseInt(after, 10, 32)

	if idErr != nil || numberErr != nil || number < 1 {
		return token{}
	}

	return token{id, int32(number)}
}
