// Inserts and deletes in a tree that keeps its keys in leaves, and checks that every fork keeps two children.
import org.sosy_lab.sv_benchmarks.Verifier;

public class LeafTree {
    enum Kind { LEAF, FORK }

    static class Node {
        Kind kind = Kind.LEAF;
        int key;
        Node low;
        Node high;

        Node(int key) {
            this.key = key;
        }

        Node toward(int wanted) {
            return wanted < key ? low : high;
        }
    }

    static void insert(Node n, int key) {
        while (n.kind == Kind.FORK) {
            n = n.toward(key);
        }
        if (n.key == key) return;
        n.low = new Node(key < n.key ? key : n.key);
        n.high = new Node(key < n.key ? n.key : key);
        n.key = n.high.key;
        n.kind = Kind.FORK;
    }

    static Node delete(Node n, int key) {
        if (n.kind == Kind.LEAF) return n;
        Node child = n.toward(key);
        if (child.kind == Kind.LEAF && child.key == key) return child == n.low ? n.high : n.low;
        if (child == n.low) n.low = delete(child, key);
        else n.high = delete(child, key);
        return n;
    }

    static void check(Node n) {
        if (n.kind == Kind.LEAF) {
            assert n.low == null && n.high == null;
        } else {
            assert n.low != n.high;
            check(n.low);
            check(n.high);
        }
    }

    public static void main(String[] args) {
        Node root = new Node(0);
        while (Verifier.nondetBoolean()) {
            if (Verifier.nondetBoolean()) insert(root, Verifier.nondetInt());
            else root = delete(root, Verifier.nondetInt());
        }
        check(root);
    }
}
