// Package bloom times inred's Bloom filter beside bits-and-blooms/bloom.
package bloom
