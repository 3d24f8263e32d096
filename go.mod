module github.com/inred-go/inred

go 1.27.0

require (
	github.com/anishathalye/porcupine v1.3.1
	github.com/cespare/xxhash/v2 v2.3.0
	github.com/gofrs/flock v0.13.2
	github.com/google/btree v1.1.3
	github.com/redis/rueidis v1.0.80
	github.com/stretchr/testify v1.12.1
	golang.org/x/sys v0.51.0
)

require go.yaml.in/yaml/v3 v3.0.6 // indirect
