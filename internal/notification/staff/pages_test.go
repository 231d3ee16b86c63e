package staff_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/staff"
)

// twoPages serves a first page with the given Link headers, and leaves /people/2 to second.
func twoPages(second http.HandlerFunc, links ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/people/2" {
			second(w, r)

			return
		}

		for _, link := range links {
			w.Header().Add("Link", strings.ReplaceAll(link, "HOST", r.Host))
		}

		answer(`[{"name": "one"}]`)(w, r)
	}
}

func redirect(target string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, target, http.StatusFound) }
}

func TestNextLinksAreFollowed(t *testing.T) {
	second := func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer "+secret, r.Header.Get("Authorization"))
		w.Header().Set("Link", `<1>; rel="prev"; title="rel=next"`)
		answer(`[{"name": "two"}]`)(w, r)
	}

	for _, links := range [][]string{
		{`<http://HOST/people/2>; rel="next"`},
		{`</people/2?fields=a,b>;rel=next;`},
		{`<2>; rel='next'`},
		{`<0>; rel=prev`, `<2> ; REL = "last Next"`},
		{`<0>; title="a, \"b\"; rel=next"; rel=first, <2>; crossorigin; rel=next`},
	} {
		people, err := fetch(t, staff.Config{}, twoPages(second, links...))
		require.NoError(t, err, links)
		assert.Equal(t, []person.Person{{Name: "one"}, {Name: "two"}}, people, links)
	}
}

func TestRedirectsAndLinksKeepTheLogin(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		assert.Equal(t, secret, password, r.URL.Path)

		if r.URL.Path == "/2026-12-25" {
			redirect("http://"+r.Host+"/people/1")(w, r)
		} else {
			twoPages(answer(`[{"name": "two"}]`), "<2>; rel=next")(w, r)
		}
	})

	people, err := fetch(t, staff.Config{URL: strings.Replace(server.URL, "//", "//dakik:s3cret@", 1) + "/{date}"}, nil)
	require.NoError(t, err)
	assert.Len(t, people, 2)
}

func TestAnErrorOnAnyPageFailsTheDay(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("another origin was called") }).URL

	for _, test := range []struct {
		cause   string
		handler http.HandlerFunc
	}{
		{"page 2: it answered with status 404", twoPages(http.NotFound, "<2?s3cret>; rel=next")},
		{"links back", twoPages(nil, "<>; rel=next")},
		{"links back", twoPages(redirect("1"), "<2>; rel=next")},
		{"Link header", twoPages(nil, "2?s3cret; rel=next")},
		{"Link header", twoPages(nil, `<2>; rel="next`)},
		{"Link header", twoPages(nil, `<%s3cret>; rel=next`)},
		{"another scheme, host or port", twoPages(nil, "<"+elsewhere+"/s3cret>; rel=next")},
		{"another scheme, host or port", twoPages(nil, "<https://HOST/>; rel=next")},
		{"another scheme, host or port", redirect(elsewhere + "/s3cret")},
		{"too many times", redirect("/s3cret")},
	} {
		_, err := fetch(t, staff.Config{}, test.handler)
		require.ErrorContains(t, err, test.cause)
	}
}

func TestLimitsCoverAllPagesTogether(t *testing.T) {
	half := "[" + strings.Repeat("{},", person.MaxPerDay/2-1) + "{}]"

	for cause, body := range map[string]string{
		"page 3: the day has more than 100000 people":      half,
		"page 4: the day's pages come to more than 32 MiB": "[]" + strings.Repeat(" ", 10<<20),
		"more than 10000 pages":                            "[]",
	} {
		_, err := fetch(t, staff.Config{Timeout: 5 * time.Minute}, func(w http.ResponseWriter, r *http.Request) {
			page, _ := strconv.Atoi(r.URL.Query().Get("page"))
			w.Header().Set("Link", fmt.Sprintf("<?page=%d>; rel=next", page+1))
			answer(body)(w, r)
		})
		require.ErrorContains(t, err, cause)
	}
}
