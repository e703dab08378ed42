// A cell of a singly linked list, which the other Java examples use.
class Node {
    int value;
    Node next;
}
